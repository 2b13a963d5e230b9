# Every setting of this workspace. After a change, `assignable run` repeats only what depends on it.
format: 2
name: roller-head     # of the MLflow experiment, the registered model and the Bento
seed: 0

data:
  folder: examples    # DVC versions this folder; every file named below lies in it
  baseline: tool_wear.csv   # measurements taken while the process ran well
  baseline_rows: 24   # only the first rows are the baseline, and the rest is diagnosed; null for all
  baseline_each: null # in place of that, the first rows of each group
  measurements: null  # a file to diagnose, beside those in `incoming`; null for the rest of the baseline's
  layout: {}          # what the reader cannot work out, such as {time: t, subgroup: lot, by: [cavity], counts: [scrap]}
  context: []         # columns that explain the others, such as a load, and are not judged
  keep: []            # baseline rows to use even if they look like outliers
  exclude: []         # baseline rows never to use
  spec: {}            # specification limits, such as {width: [7.9, 8.1], runout: [null, 0.05]}; a third is the target
  specs: null         # a table of them
  given: null         # a known process instead of an estimate: {names: [a], mean: [0], covariance: [[1]]}

labelled:             # your own windows, with your class names and window length
  windows: incidents  # a table, or a folder of tables
  test: null          # a separate test table; null holds out a fifth of the windows
  layout: {}          # how to read these tables, such as {label: kind}
  share: 0.2          # their largest share of the training set; 1 trains on them alone
  folds: 5            # when alone, they are few: classifiers are compared by cross-validation

patterns: null        # the faults to look for, such as [shift, trend]; null for all

generate:             # simulated windows of your process
  window: 32          # rows in a window
  train: 48000
  validation: 3000
  test: 3000
  several: 0.25       # the share of faults that strike more than one variable
  max_values: 4000000 # a wide process gets fewer windows, so that a data set holds no more numbers than this

encode:               # encoding: how many training and validation windows to store. Training computes what is missing.
  t2: 12000
  recurrence: 4000
  signed: 3000

classifiers:          # name: settings. Each is one stage, and they start in this order: put the slow ones first.
  # These sizes suit a run of under a minute. For full size, use the settings in the comments.
  signed_cnn: {epochs: 10}                  # {epochs: 24}
  mcdcnn: {windows: 4000, epochs: 5}        # {windows: 48000, epochs: 5}
  cnn1d: {windows: 12000, epochs: 6}        # {windows: 48000}
  tsf: {windows: 2000, trees: 30}           # {}
  random_forest: {windows: 3000, trees: 100}  # {}
  rocket: {windows: 1000, kernels: 2500}    # {}
  svc: {windows: 3000}                      # {}
  likelihood: {}

monitor:
  name: bank
  arl0: 370           # mean rows between false alarms
  causes: null        # your own table of likely causes

report:               # what stands at the top of the reports
  title: null
  part: null
  period: null

retraining:
  incoming: incoming  # the folder for new measurements
  min_rows: 20        # an incident that has lasted this long is offered as a new baseline, for a person to accept
  min_growth: 0.25    # the baseline is fitted again once rows in control would enlarge it by this share ...
  max_rows: 100000    # ... until it has taken in this many
  max_shift: 0.25     # the baseline has moved if a mean is this many sigmas from the one last accepted ...
  max_spread: 1.25    # ... or a sigma differs by this factor, and by more than sampling error
  tolerance: 0.0      # the share of right answers that a challenger may lose, beyond chance

retention:
  keep: 2             # how many states of the data sets, trained classifiers and Bentos stay; versions and data all do

execution:
  workers: null       # stages at a time; null for one on each core
  dask: null          # a Dask scheduler's address, or "local"
