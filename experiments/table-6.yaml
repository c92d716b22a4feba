description: "The paper's Table 6: the TV-CNN against other networks and ΔBIC."
extends: paper-setup
sweep:
  - {classifier.name: tv-cnn}
  - classifier.name: [vgg16, alexnet, resnet, densenet, moonnet]
    classifier.loss: binary-cross-entropy
  - {classifier: null, baseline: delta-bic}
  - {classifier: null, baseline: [boxcar, ideal], baseline_curves: null}
