description: "The paper's Figure 5: performance by noise, for an Earth-sized moon."
extends: paper-subsets
simulator: paper-3
sweep:
  - simulator.noise: &levels [25, 75, 125, 175, 225, 275, 325, 375, 425, 475]
  # On this many curves moonnet still trains for less time than the TV-CNN.
  - {simulator.noise: *levels, classifier: [{name: moonnet}], train_curves: 960000}
  - {simulator.noise: *levels, classifier: null, baseline: delta-bic}
  - {simulator.noise: *levels, classifier: null, baseline: ideal, baseline_curves: null}
scales:
  smoke:
    sweep: {simulator.noise: [25, 475]}
