# The graph of the pipeline. `assignable run` runs it as a Prefect flow; `dvc repro` runs it alone.
# `persist` keeps a result in place until its replacement is whole.
stages:
  code:
    desc: Record the code and the libraries, so that an upgrade repeats what they made
    cmd: python3 -P -m assignable.pipeline code
    outs:
      - build/code.json: {cache: false}

  read:
    desc: Read the baseline's rows, the labelled windows and the causes
    cmd: python3 -P -m assignable.pipeline read
    deps: [build/code.json, "${data.folder}"]
    params: [data, labelled, monitor]
    outs: [build/inputs]

  baseline:
    desc: Estimate the in-control process
    cmd: python3 -P -m assignable.pipeline baseline
    deps: [build/code.json, build/inputs]
    params: [data]
    outs: [build/process.npz]

  pin:
    desc: Keep the process that the classifiers were trained on, unless it has changed
    cmd: python3 -P -m assignable.pipeline pin
    deps: [build/code.json, build/process.npz, build/inputs]
    params: [seed, patterns, generate, labelled.share]
    outs:
      - build/training: {persist: true}

  generate:
    desc: Draw the training, validation and test windows
    cmd: python3 -P -m assignable.pipeline generate
    deps: [build/training]
    outs: [build/datasets]

  encode:
    desc: Store T² series, recurrence plots and signed channels
    cmd: python3 -P -m assignable.pipeline encode
    deps: [build/training, build/datasets]
    params: [encode]
    outs: [build/encoded]

  train:
    foreach: ${classifiers}
    do:
      desc: Train one classifier and keep its predictions
      cmd: python3 -P -m assignable.pipeline train ${key}
      deps: [build/training, build/datasets, build/encoded]
      params: [labelled.folds, "classifiers.${key}"]
      outs: ["build/classifiers/${key}"]

  calibrate:
    desc: Set the alarm limit and measure run lengths
    cmd: python3 -P -m assignable.pipeline calibrate
    deps: [build/code.json, build/process.npz, build/inputs]
    params: [seed, patterns, monitor]
    outs: [build/detector]

  evaluate:
    desc: Rank the classifiers
    cmd: python3 -P -m assignable.pipeline evaluate
    deps: [build/training, build/classifiers]
    params: [classifiers]
    metrics:
      - reports/leaderboard.json: {persist: true}

  register:
    desc: Make the detector and the best classifier a version, and promote it if it passes
    cmd: python3 -P -m assignable.pipeline register
    deps: [build/detector, build/classifiers, reports/leaderboard.json]
    outs:
      - build/challenger.assignable
      - models: {persist: true}

  mirror:
    desc: Make MLflow's registry follow the versions
    cmd: python3 -P -m assignable.pipeline mirror
    deps: [models/history.json]
    params: [name]
    outs:
      - build/registered.json: {cache: false, persist: true}

  bento:
    desc: Build a Bento from the champion
    cmd: python3 -P -m assignable.pipeline bento
    deps: [build/code.json, models/champion.assignable]
    params: [name]
    outs:
      - build/bento.json: {cache: false, persist: true}

  track:
    desc: Log the comparison of the classifiers to MLflow
    cmd: python3 -P -m assignable.pipeline track
    deps: [reports/leaderboard.json, build/registered.json]
    params: [name]
    outs:
      - build/tracked.json: {cache: false, persist: true}

  diagnose:
    desc: Diagnose the rows that the champion has not seen, and write the reports
    cmd: python3 -P -m assignable.pipeline diagnose
    deps: [models/champion.assignable, "${data.folder}"]
    params: [data]
    outs:
      - reports/diagnosis: {persist: true}
      - reports/incidents: {persist: true}
