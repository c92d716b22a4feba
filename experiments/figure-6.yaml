description: "The paper's Figure 6: performance by the size of the training set."
extends: paper-setup
sweep:
  - {}
  - {classifier: null, baseline: ideal, baseline_curves: null}
scales:
  smoke:
    sweep: {train_curves: [32, 64]}
  laptop:
    sweep: {train_curves: [3200, 6400, 12800, 25600, 76800, 153600], seed: 0}
  paper:
    sweep: {train_curves: [300000, 400000, 500000, 600000, 650000, 700000]}
