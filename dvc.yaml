# The graph of the pipeline. `assignable run` runs it as a Prefect flow; `dvc repro` runs it alone.
# `persist` keeps a result in place until its replacement is whole.
stages:
  code:
    desc: Record the code and the libraries, so that an upgrade repeats what they made
    cmd: python3 -P -m assignable.pipeline code
    outs:
      - build/code.json: {cache: false}

  baseline:
    desc: Estimate the in-control process and read the labelled windows
    cmd: python3 -P -m assignable.pipeline baseline
    deps: [build/code.json, "${data.folder}"]
    params: [data, labelled.windows, labelled.test, labelled.layout]
    outs: [build/process.npz, build/layout.json, build/labelled]

  generate:
    desc: Draw the training, validation and test windows
    cmd: python3 -P -m assignable.pipeline generate
    deps: [build/code.json, build/process.npz, build/labelled]
    params: [seed, patterns, generate, labelled.share]
    outs: [build/datasets]

  encode:
    desc: Store T² series, recurrence plots and signed channels
    cmd: python3 -P -m assignable.pipeline encode
    deps: [build/code.json, build/process.npz, build/datasets]
    params: [encode]
    outs: [build/encoded]

  train:
    foreach: ${classifiers}
    do:
      desc: Train one classifier and keep its predictions
      cmd: python3 -P -m assignable.pipeline train ${key}
      deps: [build/code.json, build/process.npz, build/datasets, build/encoded]
      params: [seed, labelled.folds, "classifiers.${key}"]
      outs: ["build/classifiers/${key}"]

  calibrate:
    desc: Set the alarm limit and measure run lengths
    cmd: python3 -P -m assignable.pipeline calibrate
    deps: [build/code.json, build/process.npz, build/layout.json, "${data.folder}"]
    params: [seed, patterns, monitor]
    outs: [build/detector]

  evaluate:
    desc: Compare the classifiers and make the best one the challenger
    cmd: python3 -P -m assignable.pipeline evaluate
    deps: [build/code.json, build/datasets, build/classifiers, build/detector]
    params: [classifiers]
    outs: [build/challenger.assignable, build/lineage.json]
    metrics:
      - reports/leaderboard.json: {persist: true}

  register:
    desc: Register the challenger, and promote it if it passes
    cmd: python3 -P -m assignable.pipeline register
    deps: [build/code.json, build/challenger.assignable]
    params: [name]
    outs:
      - models: {persist: true}
      - build/registered.json: {cache: false, persist: true}

  track:
    desc: Log the comparison to MLflow
    cmd: python3 -P -m assignable.pipeline track
    deps: [build/lineage.json, reports/leaderboard.json]
    params: [name]
    outs:
      - build/tracked.json: {cache: false, persist: true}

  bento:
    desc: Build a Bento from the champion
    cmd: python3 -P -m assignable.pipeline bento
    deps: [build/code.json, models/champion.assignable]
    params: [name]
    outs:
      - build/bento.json: {cache: false, persist: true}

  diagnose:
    desc: Diagnose the rows after the baseline and write the report
    cmd: python3 -P -m assignable.pipeline diagnose
    deps: [build/code.json, models/champion.assignable, "${data.folder}"]
    params: [data]
    outs:
      - reports/diagnosis: {persist: true}
