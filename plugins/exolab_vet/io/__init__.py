"""From files, tables in memory and the archive to one light curve for each instrument."""
