# Train on `dataset`, test on protocol.test_dataset
name: cross_dataset
test_dataset: null
test_root: null
test_options: {}
