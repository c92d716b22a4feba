description: The scales (smoke, laptop, paper) that the paper's tables and figures share.
task: classify
simulator: paper-1
scale: laptop
# Every network sees each training curve once, so `train_curves` is its budget.
classifier: {name: tv-cnn, epochs: null}
scales:
  smoke:
    train_curves: 64
    validation_curves: 32
    test_curves: 64
    baseline_curves: 2
  laptop:
    train_curves: 25600
    validation_curves: 1000
    test_curves: 10000
    classifier.epoch_curves: 3200
    sweep: {seed: 0..2}
  paper:
    windowed: false
    train_curves: 663012
    validation_curves: 73668
    test_curves: 315720
    classifier.epochs: 100
    classifier.epoch_curves: 663012
    sweep: {seed: 0..24}
