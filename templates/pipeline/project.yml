title: My pipeline
description: Trains, scores and packages one spacy-nlpext component on your own data.

vars:
  # Any task of `nlpext train`, such as nlu, responder, ner or textcat.
  task: textcat
  lang: en
  train: assets/train.csv
  test: assets/test.csv
  name: my_pipeline
  version: 0.1.0
  # More options for `nlpext train`, such as "--encoder none".
  options: ""

directories: [metrics, packages, training]

workflows:
  all: [train, evaluate]

commands:
  - name: train
    help: Train the pipeline
    script:
      - python -m spacy_nlpext train ${vars.task} "${vars.train}" --lang ${vars.lang} --output training/model --overwrite ${vars.options}
    deps: ["${vars.train}"]
    outputs: [training/model]
  - name: evaluate
    help: Score it on the test data
    script:
      - python -m spacy_nlpext evaluate training/model "${vars.test}" --output metrics/test.json --overwrite
    deps: [training/model, "${vars.test}"]
    outputs: [metrics/test.json]
  - name: package
    help: Build a wheel that spacy.load finds by name
    script:
      - python -m spacy package training/model packages --name ${vars.name} --version ${vars.version} --build wheel --force
    deps: [training/model]
  - name: serve
    help: Serve it over HTTP, with a page to try it (needs the server extra)
    script:
      - python -m spacy_nlpext serve training/model
    deps: [training/model]
