title: spacy-nlpext
description: Trains and evaluates the components, rebuilds the bundled models, and runs the demo.

vars:
  # The folder of prepared corpora. One prepared elsewhere needs no download.
  corpora: corpora

directories: [metrics, training]

commands:
  - name: prepare
    help: Download every corpus that vars.corpora lacks. The other steps download only their own
    script:
      - python -m scripts.prepare "${vars.corpora}"

  # The demo, from assets/ alone.
  - name: demo-assistant
    help: Train the flight and weather assistant and its NLU, in English and Chinese
    script:
      - python -m spacy_nlpext train assistant assets/assistant/en --encoder none --output training/assistant-en --overwrite
      - python -m spacy_nlpext train assistant assets/assistant/zh --lang zh --encoder none --output training/assistant-zh --overwrite
    deps: [assets/assistant]
    outputs: [training/assistant-en, training/assistant-zh]
  - name: demo-responder
    help: Train the science responder, in English and Chinese
    script:
      - python -m spacy_nlpext train responder assets/science/en.csv --encoder none --output training/science-en --overwrite
      - python -m spacy_nlpext train responder assets/science/zh.csv --lang zh --encoder none --output training/science-zh --overwrite
    deps: [assets/science]
    outputs: [training/science-en, training/science-zh]
  - name: assemble
    help: Assemble the English and the Chinese pipeline
    script:
      - python -m spacy assemble configs/en.cfg training/en
      - python -m spacy assemble configs/zh.cfg training/zh
    deps: [configs, training/assistant-en, training/assistant-zh, training/science-en, training/science-zh]
    outputs: [training/en, training/zh]
  - name: show
    help: Show every layer of the ready pipelines while demo-models runs, then what those models do
    script:
      - python -m scripts.demo training
  - name: build-wheels
    help: Build both pipelines' wheels under packages/, each with a card of its scores
    script:
      - python -m scripts.package training/en packages
      - python -m scripts.package training/zh packages
    deps: [training/en, training/zh, assets/science_test, scripts/package.py]
    outputs: [packages]

  # The public corpora. Each step trains, then writes its test scores to metrics/.
  - name: segmenter
    help: Train the segmenter on GSDSimp
    script:
      - python -m scripts.prepare "${vars.corpora}" ud_chinese_gsdsimp
      - python -m spacy_nlpext train segmenter "${vars.corpora}/ud_chinese_gsdsimp/zh_gsdsimp-ud-train.conllu.gz" --output training/segmenter --overwrite
      - python -m spacy_nlpext evaluate training/segmenter "${vars.corpora}/ud_chinese_gsdsimp/zh_gsdsimp-ud-test.conllu.gz" --output metrics/segmenter.json --overwrite
    outputs: [training/segmenter, metrics/segmenter.json]
  - name: segmenter-th
    help: Train the segmenter on Thai
    script:
      - python -m scripts.prepare "${vars.corpora}" ud_thai_tud
      - python -m spacy_nlpext train segmenter "${vars.corpora}/ud_thai_tud/th_tud-ud-train.conllu.gz" --lang th --output training/segmenter-th --overwrite
      - python -m spacy_nlpext evaluate training/segmenter-th "${vars.corpora}/ud_thai_tud/th_tud-ud-test.conllu.gz" --output metrics/segmenter-th.json --overwrite
    outputs: [training/segmenter-th, metrics/segmenter-th.json]
  - name: segmenter-ja
    help: Train the segmenter on Japanese
    script:
      - python -m scripts.prepare "${vars.corpora}" ja_wikipedia_corpus
      - python -m spacy_nlpext train segmenter "${vars.corpora}/ja_wikipedia_corpus/train.txt.gz" --lang ja --output training/segmenter-ja --overwrite
      - python -m spacy_nlpext evaluate training/segmenter-ja "${vars.corpora}/ja_wikipedia_corpus/test.txt.gz" --output metrics/segmenter-ja.json --overwrite
    outputs: [training/segmenter-ja, metrics/segmenter-ja.json]
  - name: subwords
    help: Train 32,000 BPE pieces on ELTeC
    script:
      - python -m scripts.prepare "${vars.corpora}" eltec_eng
      - python -m spacy_nlpext train subwords "${vars.corpora}/eltec_eng/train.txt.xz" --output training/subwords --overwrite
      - python -m spacy_nlpext evaluate training/subwords "${vars.corpora}/eltec_eng/test.txt.xz" --output metrics/subwords.json --overwrite
    outputs: [training/subwords, metrics/subwords.json]
  - name: ngram
    help: Train a 5-gram model on WikiText-2, with KenLM's conventions
    script:
      - python -m scripts.prepare "${vars.corpora}" wikitext2
      - python -m spacy_nlpext train ngram "${vars.corpora}/wikitext2/wiki.train.tokens.gz" --order 5 --tokenizer whitespace --keep-blank --output training/ngram --overwrite
      - python -m spacy_nlpext evaluate training/ngram "${vars.corpora}/wikitext2/wiki.test.tokens.gz" --output metrics/ngram.json --overwrite
    outputs: [training/ngram, metrics/ngram.json]
  - name: pcfg
    help: Train the parser on GUM
    script:
      - python -m scripts.prepare "${vars.corpora}" gum
      - python -m spacy_nlpext train pcfg "${vars.corpora}/gum/train.ptb.gz" --output training/pcfg --overwrite
      - python -m spacy_nlpext evaluate training/pcfg "${vars.corpora}/gum/test.ptb.gz" --output metrics/pcfg.json --overwrite
    outputs: [training/pcfg, metrics/pcfg.json]
  - name: nlu
    help: Train the NLU on SNIPS
    script:
      - python -m scripts.prepare "${vars.corpora}" snips
      - python -m spacy_nlpext train nlu "${vars.corpora}/snips/train.tsv.gz" --output training/nlu --overwrite
      - python -m spacy_nlpext evaluate training/nlu "${vars.corpora}/snips/test.tsv.gz" --output metrics/nlu.json --overwrite
    outputs: [training/nlu, metrics/nlu.json]
  - name: translation
    help: Train German to English on Multi30k, briefly
    script:
      - python -m scripts.prepare "${vars.corpora}" multi30k
      - python -m spacy_nlpext train seq2seq "${vars.corpora}/multi30k/train.lc.norm.tok.de.gz" --target "${vars.corpora}/multi30k/train.lc.norm.tok.en.gz" --lang de --steps 1100 --output training/translation --overwrite
      - python -m spacy_nlpext evaluate training/translation "${vars.corpora}/multi30k/test_2016_flickr.lc.norm.tok.de.gz" --target "${vars.corpora}/multi30k/test_2016_flickr.lc.norm.tok.en.gz" --set tokenize=none --output metrics/translation.json --overwrite
    outputs: [training/translation, metrics/translation.json]

  # More corpora, and longer runs.
  - name: nlu-hwu64
    help: Train the NLU on HWU64
    script:
      - python -m scripts.prepare "${vars.corpora}" hwu64
      - python -m spacy_nlpext train nlu "${vars.corpora}/hwu64/train.jsonl.gz" --output training/nlu-hwu64 --overwrite
      - python -m spacy_nlpext evaluate training/nlu-hwu64 "${vars.corpora}/hwu64/test.jsonl.gz" --output metrics/nlu-hwu64.json --overwrite
    outputs: [training/nlu-hwu64, metrics/nlu-hwu64.json]
  - name: nlu-clinc150
    help: Train the NLU on CLINC150, with no out-of-scope examples
    script:
      - python -m scripts.prepare "${vars.corpora}" clinc150
      - python -m scripts.prepare.clinc "${vars.corpora}/clinc150" training/clinc150-data
      - python -m spacy_nlpext train nlu training/clinc150-data/train.jsonl --output training/nlu-clinc150 --overwrite
      - python -m spacy_nlpext evaluate training/nlu-clinc150 training/clinc150-data/test.jsonl --output metrics/nlu-clinc150.json --overwrite
    outputs: [training/nlu-clinc150, metrics/nlu-clinc150.json]
  - name: nlu-crosswoz
    help: Train the NLU on CrossWOZ
    script:
      - python -m scripts.prepare "${vars.corpora}" crosswoz
      - python -m spacy_nlpext train nlu "${vars.corpora}/crosswoz/train.jsonl.gz" --lang zh --output training/nlu-crosswoz --overwrite
      - python -m spacy_nlpext evaluate training/nlu-crosswoz "${vars.corpora}/crosswoz/test.jsonl.gz" --output metrics/nlu-crosswoz.json --overwrite
    outputs: [training/nlu-crosswoz, metrics/nlu-crosswoz.json]
  - name: faq
    help: Retrieve COVID-Q's classes, with all of them stored and with a third left out
    script:
      - python -m scripts.prepare "${vars.corpora}" covid_q
      - python -m scripts.prepare.responder faq "${vars.corpora}" training/faq-data
      - python -m spacy_nlpext train responder training/faq-data/train3.jsonl --generate false --output training/faq --overwrite
      - python -m spacy_nlpext evaluate training/faq training/faq-data/testA.jsonl --output metrics/faq.json --overwrite
      - python -m spacy_nlpext train responder training/faq-data/without_third_1.jsonl --generate false --output training/faq-open --overwrite
      - python -m spacy_nlpext evaluate training/faq-open training/faq-data/testA.jsonl --output metrics/faq-open.json --overwrite
    outputs: [training/faq, metrics/faq.json, metrics/faq-open.json]
  - name: science
    help: Build the science answerer from OpenStax, Simple English Wikipedia and our pairs
    script:
      - python -m scripts.prepare "${vars.corpora}" openstax wikipedia_simple entailment_bank
      - python -m scripts.prepare.science "${vars.corpora}" training/science-data
      - python -m spacy_nlpext train responder training/science-data --encoder all-MiniLM-L6-v2 --reranker thorough --sentences 2 --generate false --output training/science --overwrite
      - python -m scripts.science_writer "${vars.corpora}" training/science metrics/science-writer.json
      - python -m scripts.evaluate.answers training/science assets/science_test/everyday_test.jsonl metrics/science.json
    outputs: [training/science, metrics/science.json, metrics/science-writer.json]
  - name: arc
    help: Answer ARC-Easy from its training pairs, EntailmentBank's facts and the science passages
    script:
      - python -m scripts.prepare "${vars.corpora}" arc entailment_bank openstax wikipedia_simple
      - python -m scripts.prepare.responder arc "${vars.corpora}" training/arc-data
      - python -m spacy_nlpext train responder training/arc-data --encoder all-MiniLM-L6-v2 --reranker none --generate false --output training/arc --overwrite
      - python -m spacy_nlpext evaluate training/arc "${vars.corpora}/arc/easy_test.jsonl.gz" --output metrics/arc.json --overwrite
    outputs: [training/arc, metrics/arc.json]
  - name: chat
    help: Train small talk on the chatterbot-corpus package
    script:
      - python -m scripts.prepare.responder chat "${vars.corpora}" training/chat-data
      - python -m spacy_nlpext train responder training/chat-data/train.jsonl --output training/chat --overwrite
      - python -m spacy_nlpext evaluate training/chat training/chat-data/test.jsonl --output metrics/chat.json --overwrite
    outputs: [training/chat, metrics/chat.json]
  - name: data-to-text
    help: Describe the E2E records, and count slot errors
    script:
      - python -m scripts.prepare "${vars.corpora}" e2e
      - python -m spacy_nlpext train seq2seq "${vars.corpora}/e2e/trainset.csv.gz" --width 128 --vocab-size 2000 --rate 0.004 --batch-size 800 --components.nlpext_responder.model.encoder_depth 1 --output training/data-to-text --overwrite
      - python -m spacy_nlpext evaluate training/data-to-text "${vars.corpora}/e2e/testset_w_refs.csv.gz" --set lowercase=true --output metrics/data-to-text.json --overwrite
      - python -m scripts.evaluate.slot_errors training/data-to-text "${vars.corpora}/e2e/testset_w_refs.csv.gz" metrics/data-to-text-slots.json
    outputs: [training/data-to-text, metrics/data-to-text.json, metrics/data-to-text-slots.json]
  - name: translation-long
    help: Train German to English for longer
    script:
      - python -m scripts.prepare "${vars.corpora}" multi30k
      - python -m spacy_nlpext train seq2seq "${vars.corpora}/multi30k/train.lc.norm.tok.de.gz" --target "${vars.corpora}/multi30k/train.lc.norm.tok.en.gz" --lang de --steps 2400 --batch-size 1000 --dropout 0.15 --output training/translation-long --overwrite
      - python -m spacy_nlpext evaluate training/translation-long "${vars.corpora}/multi30k/test_2016_flickr.lc.norm.tok.de.gz" --target "${vars.corpora}/multi30k/test_2016_flickr.lc.norm.tok.en.gz" --set tokenize=none --output metrics/translation-long.json --overwrite
    outputs: [training/translation-long, metrics/translation-long.json]
  - name: assistant
    help: Replay the demo assistants' test stories, and have a simulated user make 1,000 bookings
    script:
      - python -m spacy_nlpext evaluate training/assistant-en assets/assistant/en/tests --output metrics/assistant-en.json --overwrite
      - python -m spacy_nlpext evaluate training/assistant-zh assets/assistant/zh/tests --output metrics/assistant-zh.json --overwrite
      - python -m benchmarks.dialogue.simulation training/assistant-en
      - python -m benchmarks.dialogue.simulation training/assistant-zh
    deps: [assets/assistant, training/assistant-en, training/assistant-zh]
    outputs: [metrics/assistant-en.json, metrics/assistant-zh.json]
  - name: woz
    help: Track the user's goal on WOZ 2.0
    script:
      - python -m scripts.prepare "${vars.corpora}" woz2
      - python -m scripts.prepare.woz "${vars.corpora}/woz2" training/woz-project
      - python -m spacy_nlpext train assistant training/woz-project --output training/woz --overwrite
      - python -m spacy_nlpext evaluate training/woz training/woz-project/test.yml --output metrics/woz.json --overwrite
    outputs: [training/woz, metrics/woz.json]

  # With a pretrained encoder, which is downloaded from Hugging Face.
  - name: pcfg-encoder
    help: Train the parser on GUM with frozen RoBERTa's vectors
    script:
      - python -m scripts.prepare "${vars.corpora}" gum
      - python -m spacy_nlpext train pcfg "${vars.corpora}/gum/train.ptb.gz" --encoder FacebookAI/roberta-base --tune-epochs 0 --output training/pcfg-encoder --overwrite
      - python -m spacy_nlpext evaluate training/pcfg-encoder "${vars.corpora}/gum/test.ptb.gz" --output metrics/pcfg-encoder.json --overwrite
    outputs: [training/pcfg-encoder, metrics/pcfg-encoder.json]
  - name: nlu-encoder
    help: Train the NLU on SNIPS with MiniLM
    script:
      - python -m scripts.prepare "${vars.corpora}" snips
      - python -m spacy_nlpext train nlu "${vars.corpora}/snips/train.tsv.gz" --encoder all-MiniLM-L6-v2 --output training/nlu-encoder --overwrite
      - python -m spacy_nlpext evaluate training/nlu-encoder "${vars.corpora}/snips/test.tsv.gz" --output metrics/nlu-encoder.json --overwrite
    outputs: [training/nlu-encoder, metrics/nlu-encoder.json]
  - name: woz-encoder
    help: Track the user's goal on WOZ 2.0 with MiniLM
    script:
      - python -m scripts.prepare "${vars.corpora}" woz2
      - python -m scripts.prepare.woz "${vars.corpora}/woz2" training/woz-project
      - python -m spacy_nlpext train assistant training/woz-project --encoder all-MiniLM-L6-v2 --output training/woz-encoder --overwrite
      - python -m spacy_nlpext evaluate training/woz-encoder training/woz-project/test.yml --output metrics/woz-encoder.json --overwrite
    outputs: [training/woz-encoder, metrics/woz-encoder.json]

  # The text stack.
  - name: tagger
    help: Train tags, lemmas and dependencies on EWT
    script:
      - python -m scripts.prepare "${vars.corpora}" ud_english_ewt
      - python -m spacy_nlpext train tagger "${vars.corpora}/ud_english_ewt/en_ewt-ud-train.conllu.gz" --dev "${vars.corpora}/ud_english_ewt/en_ewt-ud-dev.conllu.gz" --output training/tagger --overwrite
      - python -m spacy_nlpext evaluate training/tagger "${vars.corpora}/ud_english_ewt/en_ewt-ud-test.conllu.gz" --output metrics/tagger.json --overwrite
      - python -m spacy_nlpext evaluate training/tagger "${vars.corpora}/ud_english_ewt/en_ewt-ud-test.conllu.gz" --set raw --output metrics/tagger-raw.json --overwrite
    outputs: [training/tagger, metrics/tagger.json, metrics/tagger-raw.json]
  - name: tagger-zh
    help: Train Chinese tags and dependencies on GSDSimp
    script:
      - python -m scripts.prepare "${vars.corpora}" ud_chinese_gsdsimp
      - python -m spacy_nlpext train tagger "${vars.corpora}/ud_chinese_gsdsimp/zh_gsdsimp-ud-train.ud2.conllu.gz" --lang zh --output training/tagger-zh --overwrite
      - python -m spacy_nlpext evaluate training/tagger-zh "${vars.corpora}/ud_chinese_gsdsimp/zh_gsdsimp-ud-test.conllu.gz" --output metrics/tagger-zh.json --overwrite
      - python -m spacy_nlpext evaluate training/tagger-zh "${vars.corpora}/ud_chinese_gsdsimp/zh_gsdsimp-ud-test.conllu.gz" --set raw --output metrics/tagger-zh-raw.json --overwrite
    outputs: [training/tagger-zh, metrics/tagger-zh.json, metrics/tagger-zh-raw.json]
  - name: tagger-encoder
    help: Train tags, lemmas and dependencies on EWT with MiniLM
    script:
      - python -m scripts.prepare "${vars.corpora}" ud_english_ewt
      - python -m spacy_nlpext train tagger "${vars.corpora}/ud_english_ewt/en_ewt-ud-train.conllu.gz" --encoder sentence-transformers/all-MiniLM-L6-v2 --output training/tagger-encoder --overwrite
      - python -m spacy_nlpext evaluate training/tagger-encoder "${vars.corpora}/ud_english_ewt/en_ewt-ud-test.conllu.gz" --output metrics/tagger-encoder.json --overwrite
    outputs: [training/tagger-encoder, metrics/tagger-encoder.json]
  - name: textcat
    help: Train sentiment on the UCI review sentences, and cross-validate it
    script:
      - python -m scripts.prepare "${vars.corpora}" uci_sentiment
      - python -m spacy_nlpext train textcat "${vars.corpora}/uci_sentiment" --output training/textcat --overwrite
      - python -m spacy_nlpext evaluate training/textcat "${vars.corpora}/uci_sentiment" --folds 10 --output metrics/textcat.json --overwrite
    outputs: [training/textcat, metrics/textcat.json]
  - name: textcat-encoder
    help: The same, fine-tuning MiniLM in each fold
    script:
      - python -m scripts.prepare "${vars.corpora}" uci_sentiment
      - python -m spacy_nlpext train textcat "${vars.corpora}/uci_sentiment" --encoder all-MiniLM-L6-v2 --output training/textcat-encoder --overwrite
      - python -m spacy_nlpext evaluate training/textcat-encoder "${vars.corpora}/uci_sentiment" --folds 10 --output metrics/textcat-encoder.json --overwrite
    outputs: [training/textcat-encoder, metrics/textcat-encoder.json]
  - name: keywords
    help: Count WikiText-2's validation paragraphs, and match the halves of its test ones
    script:
      - python -m scripts.prepare "${vars.corpora}" wikitext2
      - python -m spacy_nlpext train keywords "${vars.corpora}/wikitext2/wiki.valid.tokens.gz" --output training/keywords --overwrite
      - python -m spacy_nlpext evaluate training/keywords "${vars.corpora}/wikitext2/wiki.test.tokens.gz" --output metrics/keywords.json --overwrite
    outputs: [training/keywords, metrics/keywords.json]
  - name: multiword
    help: Learn collocations from the text of EWT
    script:
      - python -m scripts.prepare "${vars.corpora}" ud_english_ewt
      - python -m spacy_nlpext train multiword "${vars.corpora}/ud_english_ewt/en_ewt-ud-train.conllu.gz" --output training/multiword --overwrite
      - python -m spacy_nlpext evaluate training/multiword "${vars.corpora}/ud_english_ewt/en_ewt-ud-test.conllu.gz" --output metrics/multiword.json --overwrite
    outputs: [training/multiword, metrics/multiword.json]
  - name: ner
    help: Train spaCy's ner on WNUT-17, on the default CNN
    script:
      - python -m scripts.prepare "${vars.corpora}" wnut17
      - python -m spacy_nlpext train ner "${vars.corpora}/wnut17/wnut17train.conll.gz" --dev "${vars.corpora}/wnut17/emerging.dev.conll.gz" --output training/ner --overwrite
      - python -m spacy_nlpext evaluate training/ner "${vars.corpora}/wnut17/emerging.test.annotated.gz" --output metrics/ner.json --overwrite
    outputs: [training/ner, metrics/ner.json]
  - name: ner-encoder
    help: Train it on RoBERTa's first eight layers
    script:
      - python -m scripts.prepare "${vars.corpora}" wnut17
      - python -m spacy_nlpext train ner "${vars.corpora}/wnut17/wnut17train.conll.gz" --encoder FacebookAI/roberta-base --n-layers 8 --frozen-layers 3 --epochs 2 --output training/ner-encoder --overwrite
      - python -m spacy_nlpext evaluate training/ner-encoder "${vars.corpora}/wnut17/emerging.test.annotated.gz" --output metrics/ner-encoder.json --overwrite
    outputs: [training/ner-encoder, metrics/ner-encoder.json]
  - name: vectors
    help: Train word vectors on ELTeC, and score them on analogies
    script:
      - python -m scripts.prepare "${vars.corpora}" eltec_eng google_analogies
      - python -m spacy_nlpext train vectors "${vars.corpora}/eltec_eng/train.txt.xz" --output training/vectors --overwrite
      - python -m spacy_nlpext evaluate training/vectors "${vars.corpora}/google_analogies/questions-words.txt.gz" --output metrics/vectors.json --overwrite
    outputs: [training/vectors, metrics/vectors.json]
  - name: pretrain
    help: Pretrain the CNN and the BiLSTM on WikiText-2
    script:
      - python -m scripts.prepare "${vars.corpora}" wikitext2
      - python -m spacy pretrain configs/pretrain.cfg training/pretrained-cnn --paths.raw_text "${vars.corpora}/wikitext2/wiki.train.tokens.gz" --pretraining.max_epochs 1
      - python -m spacy pretrain configs/pretrain.cfg training/pretrained-bilstm --paths.raw_text "${vars.corpora}/wikitext2/wiki.train.tokens.gz" --pretraining.max_epochs 1 --vars.encoder bilstm
    deps: [configs/pretrain.cfg]
    outputs: [training/pretrained-cnn, training/pretrained-bilstm]
  - name: compare-encoders
    help: Compare the encoders on EWT tagging, with and without pretraining
    script:
      - python -m scripts.prepare "${vars.corpora}" ud_english_ewt
      - python -m scripts.evaluate.encoders "${vars.corpora}" training/encoders --cnn training/pretrained-cnn --bilstm training/pretrained-bilstm
    deps: [training/pretrained-cnn, training/pretrained-bilstm]
    outputs: [training/encoders]

  # Meaning.
  - name: relations
    help: Train relation extraction on SemEval-2010 Task 8
    script:
      - python -m scripts.prepare "${vars.corpora}" semeval2010_task8
      - python -m spacy_nlpext train relations "${vars.corpora}/semeval2010_task8/TRAIN_FILE.TXT.gz" --output training/relations --overwrite
      - python -m spacy_nlpext evaluate training/relations "${vars.corpora}/semeval2010_task8/TEST_FILE_FULL.TXT.gz" --output metrics/relations.json --overwrite
    outputs: [training/relations, metrics/relations.json]
  - name: graphs
    help: Train enhanced dependency graphs on EWT
    script:
      - python -m scripts.prepare "${vars.corpora}" ud_english_ewt
      - python -m spacy_nlpext train graphs "${vars.corpora}/ud_english_ewt/en_ewt-ud-train.conllu.gz" --output training/graphs --overwrite
      - python -m spacy_nlpext evaluate training/graphs "${vars.corpora}/ud_english_ewt/en_ewt-ud-test.conllu.gz" --output metrics/graphs.json --overwrite
    outputs: [training/graphs, metrics/graphs.json]
  - name: roles
    help: Train semantic roles on the Universal PropBank's dev file
    script:
      - python -m scripts.prepare "${vars.corpora}" up_ewt_srl
      - python -m spacy_nlpext train roles "${vars.corpora}/up_ewt_srl/en_ewt-up-dev.conllu.gz" --output training/roles --overwrite
      - python -m spacy_nlpext evaluate training/roles "${vars.corpora}/up_ewt_srl/en_ewt-up-test.conllu.gz" --output metrics/roles.json --overwrite
    outputs: [training/roles, metrics/roles.json]
  - name: aspects
    help: Train aspect sentiment on MAMS
    script:
      - python -m scripts.prepare "${vars.corpora}" mams_absa
      - python -m spacy_nlpext train aspects "${vars.corpora}/mams_absa/train.xml.gz" --dev "${vars.corpora}/mams_absa/val.xml.gz" --output training/aspects --overwrite
      - python -m spacy_nlpext evaluate training/aspects "${vars.corpora}/mams_absa/test.xml.gz" --output metrics/aspects.json --overwrite
    outputs: [training/aspects, metrics/aspects.json]
  - name: senses
    help: Train word senses on CoarseWSD-20 (non-commercial data, so never ship the result)
    script:
      - python -m scripts.prepare "${vars.corpora}" coarsewsd20
      - python -m spacy_nlpext train senses "${vars.corpora}/coarsewsd20" --output training/senses --overwrite
      - python -m spacy_nlpext evaluate training/senses "${vars.corpora}/coarsewsd20" --output metrics/senses.json --overwrite
    outputs: [training/senses, metrics/senses.json]
  - name: coref
    help: Train coreference on GUM
    script:
      - python -m scripts.prepare "${vars.corpora}" gum
      - python -m spacy_nlpext train coref "${vars.corpora}/gum/train.conllu.xz" --dev "${vars.corpora}/gum/dev.conllu.xz" --output training/coref --overwrite
      - python -m spacy_nlpext evaluate training/coref "${vars.corpora}/gum/test.conllu.xz" --output metrics/coref.json --overwrite
    outputs: [training/coref, metrics/coref.json]
  - name: linker
    help: Build a knowledge base from GUM's links
    script:
      - python -m scripts.prepare "${vars.corpora}" gum
      - python -m spacy_nlpext train linker "${vars.corpora}/gum/train.conllu.xz" --output training/linker --overwrite
      - python -m spacy_nlpext evaluate training/linker "${vars.corpora}/gum/test.conllu.xz" --output metrics/linker.json --overwrite
    outputs: [training/linker, metrics/linker.json]
  - name: reading
    help: Store XQuAD's English passages, and score the reader with and without the passage given
    script:
      - python -m scripts.prepare "${vars.corpora}" xquad
      - python -m spacy_nlpext train responder "${vars.corpora}/xquad/xquad.en.json.gz" --output training/reading --overwrite
      - python -m spacy_nlpext evaluate training/reading "${vars.corpora}/xquad/xquad.en.json.gz" --output metrics/reading.json --overwrite
    outputs: [training/reading, metrics/reading.json]
  - name: sql
    help: Learn GeoQuery's questions, and score execution accuracy on the question split
    script:
      - python -m scripts.prepare "${vars.corpora}" geoquery
      - python -m spacy_nlpext train sql "${vars.corpora}/geoquery/geography.json.gz" --output training/sql --overwrite
      - python -m spacy_nlpext evaluate training/sql "${vars.corpora}/geoquery/geography.json.gz" --output metrics/sql.json --overwrite
    outputs: [training/sql, metrics/sql.json]

  # The bundled models. These write into the package, and need requirements-peers.txt.
  - name: bundle-segmenter
    help: Rebuild the Chinese segmenter
    script:
      - python -m scripts.prepare "${vars.corpora}" ud_chinese_gsdsimp
      - python -m scripts.bundle.segmenter "${vars.corpora}" spacy_nlpext/bundled/segmenter-zh.nlpext
    deps: [scripts/bundle/segmenter.py, scripts/bundle/segmenter_standard.py, scripts/bundle/segmenter_words.py, assets/segmenter]
    outputs: [spacy_nlpext/bundled/segmenter-zh.nlpext]
  - name: bundle-faq
    help: Refit the weights with which the responder judges stored questions
    script:
      - python -m scripts.prepare "${vars.corpora}" clinc150 massive
      - python -m scripts.bundle.faq_confidence "${vars.corpora}" spacy_nlpext/bundled
    deps: [scripts/bundle/faq_confidence.py, scripts/bundle/faq_stores.py, assets/faqs, spacy_nlpext/responder/retrieval]
    outputs: [spacy_nlpext/bundled/confidence-faq-encoder.nlpext, spacy_nlpext/bundled/confidence-faq-static.nlpext, spacy_nlpext/bundled/confidence-words.nlpext]
  - name: bundle-posseg
    help: Rebuild the tagger of jieba.posseg
    script:
      - python -m scripts.prepare "${vars.corpora}" ud_chinese_gsdsimp uner_chinese
      - python -m scripts.bundle.chinese_treebank "${vars.corpora}" training/posseg-treebank
      - python -m scripts.bundle.posseg training/posseg-treebank spacy_nlpext/bundled/posseg-zh.nlpext
    deps: [scripts/bundle/posseg.py, scripts/bundle/chinese_treebank.py, assets/segmenter/tagged.txt, spacy_nlpext/bundled/segmenter-zh.nlpext]
    outputs: [spacy_nlpext/bundled/posseg-zh.nlpext]
  - name: bundle-idf
    help: Rebuild the English and Chinese IDF tables
    script:
      - python -m scripts.prepare "${vars.corpora}" wikipedia_simple wikitext2 eltec_eng gum ud_english_ewt wikipedia_zh
      - python -m scripts.bundle.idf "${vars.corpora}" spacy_nlpext/bundled
    deps: [scripts/bundle/idf.py, assets/keywords/routine_words.txt, spacy_nlpext/bundled/segmenter-zh.nlpext]
    outputs: [spacy_nlpext/bundled/idf-en.nlpext, spacy_nlpext/bundled/idf-zh.nlpext]
  - name: bundle-subwords
    help: Rebuild the English vocabulary
    script:
      - python -m scripts.prepare "${vars.corpora}" wikipedia_simple wikitext2 openstax arc eltec_eng clinc150 massive
      - python -m scripts.bundle.subwords "${vars.corpora}" spacy_nlpext/bundled/subwords-en.nlpext
    deps: [scripts/bundle/subwords.py, scripts/bundle/english.py]
    outputs: [spacy_nlpext/bundled/subwords-en.nlpext]
  - name: en-corpus
    help: Join the training data of en_nlpext_sm
    script:
      - python -m scripts.prepare "${vars.corpora}" ud_english_ewt uner_ewt ewt_propbank gum mams_absa
      - python -m scripts.pipelines.en_corpus "${vars.corpora}" training/en-corpus
    deps: [scripts/pipelines/en_corpus.py, scripts/pipelines/en_names.py, scripts/pipelines/en_sentiment.py, assets/sentiment]
    outputs: [training/en-corpus]
  - name: en-train
    help: Train its encoder and all its heads together
    script:
      - python -m spacy train configs/en_nlpext_sm.cfg --output training/en-heads
    deps: [configs/en_nlpext_sm.cfg, training/en-corpus]
    outputs: [training/en-heads]
  - name: en-package
    help: Write the package in pipelines/en_nlpext_sm
    script:
      - python -m scripts.pipelines.package training/en-heads/model-last pipelines/en_nlpext_sm
    deps: [training/en-heads, pipelines/en_nlpext_sm/pipeline.cfg]
    outputs: [pipelines/en_nlpext_sm/en_nlpext_sm]
  - name: en-scores
    help: Score the installed en_nlpext_sm, beside en_core_web_sm if that is installed
    script:
      - python -m scripts.prepare "${vars.corpora}" ud_english_ewt uner_ewt ewt_propbank gum uci_sentiment
      - python -m scripts.evaluate.en_pipeline "${vars.corpora}"
  - name: bundle-ngram
    help: Rebuild the English n-gram model
    script:
      - python -m scripts.prepare "${vars.corpora}" wikipedia_simple wikitext2 openstax arc eltec_eng clinc150 massive ud_english_ewt gum
      - python -m scripts.bundle.ngram "${vars.corpora}" spacy_nlpext/bundled/ngram-en.nlpext
    deps: [scripts/bundle/ngram.py, scripts/bundle/english.py]
    outputs: [spacy_nlpext/bundled/ngram-en.nlpext]
  - name: bundle-chinese
    help: Rebuild the Chinese vocabulary and n-gram model
    script:
      - python -m scripts.prepare "${vars.corpora}" wikipedia_zh massive crosswoz sighan2005 ud_chinese_gsdsimp
      - python -m scripts.bundle.chinese "${vars.corpora}" spacy_nlpext/bundled
    deps: [scripts/bundle/chinese.py, spacy_nlpext/bundled/segmenter-zh.nlpext]
    outputs: [spacy_nlpext/bundled/subwords-zh.nlpext, spacy_nlpext/bundled/ngram-zh.nlpext]
  - name: bundle-pcfg
    help: Rebuild the English grammar
    script:
      - python -m scripts.prepare "${vars.corpora}" ewt_propbank gum wikitext2 wikipedia_simple openstax eltec_eng semeval2010_task8 mams_absa clinc150
      - python -m scripts.bundle.pcfg "${vars.corpora}" training/pcfg-teacher spacy_nlpext/bundled/pcfg-en.nlpext
    deps: [scripts/bundle/pcfg.py, scripts/bundle/pcfg_text.py]
    outputs: [spacy_nlpext/bundled/pcfg-en.nlpext]
  - name: bundle-pcfg-zh
    help: Rebuild the Chinese grammar, from the trees that the workflow zh-pipeline leaves
    script:
      - python -m scripts.bundle.pcfg_chinese training/zh-pipeline spacy_nlpext/bundled/pcfg-zh.nlpext
    deps: [scripts/bundle/pcfg_chinese.py, scripts/bundle/pcfg_phrases.py, training/zh-pipeline/silver.conllu]
    outputs: [spacy_nlpext/bundled/pcfg-zh.nlpext]
  - name: bundle-vectors
    help: Distil the static vectors from MiniLM
    script:
      - python -m scripts.prepare "${vars.corpora}" wikitext2 eltec_eng clinc150 hwu64 snips arc massive wikipedia_zh
      - python -m scripts.bundle.vectors "${vars.corpora}" spacy_nlpext/bundled/vectors-en.nlpext
    deps: [scripts/bundle/vectors.py, scripts/bundle/vectors_corpus.py]
    outputs: [spacy_nlpext/bundled/vectors-en.nlpext]
  - name: bundle-characters
    help: Rebuild the subword encoders' Unicode tables
    script:
      - python -m scripts.bundle.characters spacy_nlpext/subwords/characters.nlpext
    deps: [scripts/bundle/characters.py]
    outputs: [spacy_nlpext/subwords/characters.nlpext]

  # The ready Chinese pipeline. It needs the `encoder` extra, and downloads bert-base-chinese.
  - name: zh-corpus
    help: Bring GSDSimp to the segmenter's words, choose raw text, and read both with BERT
    script:
      - python -m scripts.prepare "${vars.corpora}" ud_chinese_gsdsimp uner_chinese wikipedia_zh massive crosswoz
      - python -m scripts.bundle.chinese_treebank "${vars.corpora}" training/zh-pipeline
      - python -m scripts.pipelines.zh_corpus "${vars.corpora}" training/zh-pipeline
    deps: [scripts/bundle/chinese_treebank.py, scripts/pipelines/zh_corpus.py, spacy_nlpext/bundled/segmenter-zh.nlpext]
    outputs: [training/zh-pipeline/gsd-train.conllu, training/zh-pipeline/words.txt, training/zh-pipeline/silver.txt]
  - name: zh-lexicon
    help: Build the pipeline's lexicon, and the shorter one that is bundled
    script:
      - python -m scripts.pipelines.zh_lexicon training/zh-pipeline spacy_nlpext/bundled/lexicon-zh.nlpext
    deps: [scripts/pipelines/zh_lexicon.py, training/zh-pipeline/words.txt]
    outputs: [training/zh-pipeline/lexicon.nlpext, spacy_nlpext/bundled/lexicon-zh.nlpext]
  - name: zh-train
    help: Train the teacher, label the raw text with it, and train the student
    script:
      - python -m scripts.pipelines.zh_training training/zh-pipeline teacher
      - python -m scripts.pipelines.zh_training training/zh-pipeline student
    deps: [scripts/pipelines/zh_network.py, scripts/pipelines/zh_training.py, training/zh-pipeline/lexicon.nlpext]
    outputs: [training/zh-pipeline/trained, training/zh-pipeline/silver.conllu]
  - name: zh-package
    help: Write the package zh_nlpext_sm
    script:
      - python -m scripts.pipelines.package training/zh-pipeline/trained pipelines/zh_nlpext_sm
    deps: [training/zh-pipeline/trained, pipelines/zh_nlpext_sm/pipeline.cfg]
    outputs: [pipelines/zh_nlpext_sm/zh_nlpext_sm]

workflows:
  zh-pipeline: [zh-corpus, zh-lexicon, zh-train, zh-package]
  demo: [show]
  demo-models: [demo-assistant, demo-responder, assemble]
  package: [demo-assistant, demo-responder, assemble, build-wheels]
  all: [segmenter, subwords, ngram, pcfg, nlu, translation]
  more: [segmenter-th, segmenter-ja, nlu-hwu64, nlu-clinc150, nlu-crosswoz, faq, science, arc, chat, data-to-text, translation-long, woz, demo-assistant, assistant]
  text: [tagger, tagger-zh, ner, textcat, keywords, multiword, vectors]
  meaning: [relations, graphs, roles, aspects, senses, coref, linker, reading, sql]
  encoders: [pcfg-encoder, nlu-encoder, woz-encoder, tagger-encoder, ner-encoder, textcat-encoder, pretrain, compare-encoders]
  en-pipeline: [en-corpus, en-train, en-package, en-scores]
  bundle: [bundle-characters, bundle-subwords, bundle-vectors, bundle-segmenter, bundle-posseg, bundle-idf, bundle-ngram, bundle-chinese, bundle-pcfg]
