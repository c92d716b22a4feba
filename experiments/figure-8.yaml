description: "The paper's Figure 8: validation loss by epoch."
extends: paper-setup
sweep:
  classifier.loss: [error-tv, error]
scales:
  laptop:
    train_curves: 76800
