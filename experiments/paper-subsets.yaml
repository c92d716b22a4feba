description: The scales of the paper's figures, whose data sets hold 200,000 curves each.
extends: paper-setup
scales:
  smoke:
    sweep: {train_curves: 64}
  laptop:
    baseline_curves: 60
    sweep: {seed: 0}
  paper:
    train_curves: 126000
    validation_curves: 14000
    test_curves: 60000
    classifier.epoch_curves: 126000
    sweep: {train_curves: 126000}
