description: "The paper's Figure 7: sensitivity to an Earth-sized moon with 3 and 14 free parameters."
extends: paper-subsets
sweep:
  - simulator: &sets
      - &fixed {name: paper-1, moon_radius: 1, noise: [50, 500]}
      - {name: paper-general, moon_radius: 1, mass_ratio: [0.001, 0.01]}
  - {simulator: *sets, classifier: [{name: moonnet}], train_curves: 960000}
  - {simulator: *sets, classifier: null, baseline: delta-bic}
  - {simulator: [*fixed], classifier: null, baseline: ideal, baseline_curves: null}
scales:
  laptop:
    baseline_curves: 400
  paper:
    baseline_curves: 10000
