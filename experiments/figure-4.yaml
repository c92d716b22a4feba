description: "The paper's Figure 4: performance by moon radius, at 100 ppm."
extends: paper-subsets
simulator: paper-2
sweep:
  - simulator.moon_radius: &radii [0.25, 0.75, 1.25, 1.75, 2.25, 2.75, 3.25, 3.75, 4.25, 4.75]
  - {simulator.moon_radius: *radii, classifier: null, baseline: delta-bic}
  - {simulator.moon_radius: *radii, classifier: null, baseline: ideal, baseline_curves: null}
scales:
  smoke:
    sweep: {simulator.moon_radius: [0.25, 4.75]}
