title: spacy-nlpext
description: Trains and evaluates the components, rebuilds the bundled models, and runs the demo.

vars:
  # The folder of prepared corpora. One prepared elsewhere needs no download.
  corpora: corpora

directories: [metrics, training]

assets:
  - dest: assets/downloads/sighan2005/repository.zip
    url: https://codeload.github.com/yuikns/icwb2-data/zip/873a51fa6234c644126d2f2c5c603a97809d2e49
    description: SIGHAN 2005 bakeoff, PKU and MSR (research use; evaluation only)
  - dest: assets/downloads/ud_chinese_gsdsimp/repository.zip
    url: https://codeload.github.com/UniversalDependencies/UD_Chinese-GSDSimp/zip/eb3aed31ebb170897405ee5cd1db83a1a0b11864
    description: UD Chinese GSDSimp (CC BY-SA 4.0)
  - dest: assets/downloads/ud_english_ewt/repository.zip
    url: https://codeload.github.com/UniversalDependencies/UD_English-EWT/zip/15d613d8447b3478787d4c278730a1e48a945efb
    description: UD English-EWT (CC BY-SA 4.0)
  - dest: assets/downloads/eltec_eng/repository.zip
    url: https://codeload.github.com/COST-ELTeC/ELTeC-eng/zip/3db3b6738a836f0e1b276b6c9703e42f4297f978
    description: ELTeC English novels (public domain; markup CC BY 4.0)
  - dest: assets/downloads/wikitext2/train.zip
    url: https://raw.githubusercontent.com/ProFatXuanAll/demo-dataset/4532f32bb07fdca619722d320e97dc16a8eaeb0f/wikitext-2/wiki.train.tokens.zip
    description: WikiText-2 (CC BY-SA)
  - dest: assets/downloads/wikitext2/valid.zip
    url: https://raw.githubusercontent.com/ProFatXuanAll/demo-dataset/4532f32bb07fdca619722d320e97dc16a8eaeb0f/wikitext-2/wiki.valid.tokens.zip
  - dest: assets/downloads/wikitext2/test.zip
    url: https://raw.githubusercontent.com/ProFatXuanAll/demo-dataset/4532f32bb07fdca619722d320e97dc16a8eaeb0f/wikitext-2/wiki.test.tokens.zip
  - dest: assets/downloads/gum/repository.zip
    url: https://codeload.github.com/amir-zeldes/gum/zip/72ce5ac14978a324c2fd18d49484e65292cbe316
    description: GUM 11.1 (annotations CC BY 4.0; the texts' licences vary by genre)
  - dest: assets/downloads/snips/repository.zip
    url: https://codeload.github.com/monologg/JointBERT/zip/00324f60dda4a491b2913bc3065ae93966caea3f
    description: SNIPS in the split of Goo et al. (CC0)
  - dest: assets/downloads/hwu64/train.json
    url: https://raw.githubusercontent.com/xliuhw/NLU-Evaluation-Data/f6071b496b17d71e6eb43f543af0707f4ff30557/CrossValidation/out4RasaReal/rasa_json_2018_03_22-13_01_25_169_80Train/CrossValidation/KFold_1/merged/RasaNlu_Merged_KFold_1_2018_03_22-13_01_25_169.json
    description: HWU64, fold 1 (CC BY 4.0)
  - dest: assets/downloads/hwu64/test.json
    url: https://raw.githubusercontent.com/xliuhw/NLU-Evaluation-Data/f6071b496b17d71e6eb43f543af0707f4ff30557/CrossValidation/out4RasaReal/rasa_json_2018_03_22-13_01_25_169_80Train/CrossValidation/KFold_1/mergedTestset/RasaNluTestset_Merged_2018_03_22-13_01_25_169.json
  - dest: assets/downloads/clinc150/repository.zip
    url: https://codeload.github.com/clinc/oos-eval/zip/828f8093932c8fe6ca7936c3d2e52903b1c523de
    description: CLINC150 (CC BY 3.0)
  - dest: assets/downloads/crosswoz/val.zip
    url: https://raw.githubusercontent.com/thu-coai/CrossWOZ/df82c9fdff91b9b130f2d6b89110d3870ba6260e/data/crosswoz/val.json.zip
    description: CrossWOZ (Apache-2.0)
  - dest: assets/downloads/crosswoz/test.zip
    url: https://raw.githubusercontent.com/thu-coai/CrossWOZ/df82c9fdff91b9b130f2d6b89110d3870ba6260e/data/crosswoz/test.json.zip
  - dest: assets/downloads/multi30k/repository.zip
    url: https://codeload.github.com/multi30k/dataset/zip/a3d2e0d26b56f3846f66a952536ffed4e401d05a
    description: Multi30k (non-commercial research and education only)
  - dest: assets/downloads/e2e/repository.zip
    url: https://codeload.github.com/tuetschek/e2e-dataset/zip/ab0d967dd5729ce455ef14ba9ffafc456a335264
    description: E2E NLG Challenge (CC BY-SA 4.0)
  - dest: assets/downloads/covid_q/repository.zip
    url: https://codeload.github.com/JerryWeiAI/COVID-Q/zip/73dfa475e8a03c5c74223c2c37d85b87fae7dca7
    description: COVID-Q (GPL-3.0)
  - dest: assets/downloads/arc/easy_train.jsonl.gz
    url: https://raw.githubusercontent.com/allenai/OLMo/59a53e3f68e546330ca5a99ec626e58f9ab96494/olmo_data/oe_eval_tasks/arc_easy/train_rc_5shot/requests.jsonl.gz
    description: ARC (CC BY-SA 4.0)
  - dest: assets/downloads/arc/easy_validation.jsonl.gz
    url: https://raw.githubusercontent.com/allenai/OLMo/59a53e3f68e546330ca5a99ec626e58f9ab96494/olmo_data/oe_eval_tasks/arc_easy/val_rc_5shot/requests.jsonl.gz
  - dest: assets/downloads/arc/easy_test.jsonl.gz
    url: https://raw.githubusercontent.com/allenai/OLMo/59a53e3f68e546330ca5a99ec626e58f9ab96494/olmo_data/oe_eval_tasks/arc_easy/test_rc_5shot/requests.jsonl.gz
  - dest: assets/downloads/arc/challenge_train.jsonl.gz
    url: https://raw.githubusercontent.com/allenai/OLMo/59a53e3f68e546330ca5a99ec626e58f9ab96494/olmo_data/oe_eval_tasks/arc_challenge/train_rc_5shot/requests.jsonl.gz
  - dest: assets/downloads/golden_rules/repository.zip
    url: https://codeload.github.com/nipunsadvilkar/pySBD/zip/5905f13be4fc95f407b98392e0ec303617a33d86
    description: The English Golden Rules of sentence splitting (MIT)
  - dest: assets/downloads/xquad/repository.zip
    url: https://codeload.github.com/google-deepmind/xquad/zip/7d30520c717524000f0d9d2f9c10a069acd9d285
    description: XQuAD (CC BY-SA 4.0)
  - dest: assets/downloads/xsid/repository.zip
    url: https://codeload.github.com/mainlp/xsid/zip/761d926c3f2e9f6bea13192d2f39cec1d04d9777
    description: xSID 0.7 (CC BY-SA 4.0; evaluation only)
  - dest: assets/downloads/entailment_bank/repository.zip
    url: https://codeload.github.com/allenai/entailment_bank/zip/daac2fdb7ab52ec3ef8f2953f59288c1edd7c2f0
    description: EntailmentBank (Apache-2.0; its questions CC BY-SA 4.0)
  - dest: assets/downloads/woz2/repository.zip
    url: https://codeload.github.com/nmrksic/neural-belief-tracker/zip/63b5933d867fd9dacc2bfadcc5f6be3a3ef8ee77
    description: WOZ 2.0 (Apache-2.0)
  - dest: assets/downloads/wnut17/repository.zip
    url: https://codeload.github.com/leondz/emerging_entities_17/zip/e52a2d2a71ac1a051ca2d532eef28653c5c02603
    description: WNUT 2017 entities (CC BY 4.0)
  - dest: assets/downloads/uci_sentiment/repository.zip
    url: https://codeload.github.com/microsoft/ML-Server-Python-Samples/zip/602efb8f561998d438fed0c51f63a6ecd3077248
    description: UCI's Sentiment Labelled Sentences (CC BY 4.0)
  - dest: assets/downloads/google_analogies/repository.zip
    url: https://codeload.github.com/tmikolov/word2vec/zip/20c129af10659f7c50e86e3be406df663beff438
    description: Google's word analogies (Apache-2.0; evaluation only)
  - dest: assets/downloads/semeval2010_task8/repository.zip
    url: https://codeload.github.com/sahitya0000/Relation-Classification/zip/8eebbf2727013aaaa5ecd18b1f4732bd848e1e1c
    description: SemEval-2010 Task 8 (CC BY 3.0)
  - dest: assets/downloads/up_ewt_srl/repository.zip
    url: https://codeload.github.com/UniversalPropositions/UP-1.0/zip/b955f2aa8295834fcd0256c131de641116a8443a
    description: Universal Proposition Bank 1.0, English-EWT (CDLA-Sharing-1.0 and CC BY-SA 4.0)
  - dest: assets/downloads/mams_absa/repository.zip
    url: https://codeload.github.com/siat-nlp/MAMS-for-ABSA/zip/cddcdb0f423b3fdb2c76b70744737abed3a00d17
    description: MAMS aspect sentiment (Apache-2.0)
  - dest: assets/downloads/coarsewsd20/repository.zip
    url: https://codeload.github.com/danlou/bert-disambiguation/zip/d8728bc5f0bbd2a14cdeb19aa71844fb89a31cb6
    description: CoarseWSD-20 (CC BY-NC 4.0)
  - dest: assets/downloads/geoquery/repository.zip
    url: https://codeload.github.com/jkkummerfeld/text2sql-data/zip/5050bad2309a93636ea4788d3660c9202bf11e0e
    description: GeoQuery in SQL, with its database (GPL-2.0)

commands:
  - name: prepare
    help: Turn the downloads into plain files, unless vars.corpora already holds them
    script:
      - python -m scripts.prepare assets/downloads "${vars.corpora}"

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
    deps: [configs, assets/chinese, training/assistant-en, training/assistant-zh, training/science-en, training/science-zh]
    outputs: [training/en, training/zh]
  - name: show
    help: Show every layer of both pipelines, and a conversation
    script:
      - python -m scripts.demo training
    deps: [training/en, training/zh]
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
      - python -m spacy_nlpext train segmenter "${vars.corpora}/ud_chinese_gsdsimp/zh_gsdsimp-ud-train.conllu.gz" --output training/segmenter --overwrite
      - python -m spacy_nlpext evaluate training/segmenter "${vars.corpora}/ud_chinese_gsdsimp/zh_gsdsimp-ud-test.conllu.gz" --output metrics/segmenter.json --overwrite
    deps: ["${vars.corpora}/ud_chinese_gsdsimp"]
    outputs: [training/segmenter, metrics/segmenter.json]
  - name: subwords
    help: Train 32,000 BPE pieces on ELTeC
    script:
      - python -m spacy_nlpext train subwords "${vars.corpora}/eltec_eng/train.txt.xz" --output training/subwords --overwrite
      - python -m spacy_nlpext evaluate training/subwords "${vars.corpora}/eltec_eng/test.txt.xz" --output metrics/subwords.json --overwrite
    deps: ["${vars.corpora}/eltec_eng"]
    outputs: [training/subwords, metrics/subwords.json]
  - name: ngram
    help: Train a 5-gram model on WikiText-2, with KenLM's conventions
    script:
      - python -m spacy_nlpext train ngram "${vars.corpora}/wikitext2/wiki.train.tokens.gz" --order 5 --tokenizer whitespace --keep-blank --output training/ngram --overwrite
      - python -m spacy_nlpext evaluate training/ngram "${vars.corpora}/wikitext2/wiki.test.tokens.gz" --output metrics/ngram.json --overwrite
    deps: ["${vars.corpora}/wikitext2"]
    outputs: [training/ngram, metrics/ngram.json]
  - name: pcfg
    help: Train the parser on GUM
    script:
      - python -m spacy_nlpext train pcfg "${vars.corpora}/gum/train.ptb.gz" --output training/pcfg --overwrite
      - python -m spacy_nlpext evaluate training/pcfg "${vars.corpora}/gum/test.ptb.gz" --output metrics/pcfg.json --overwrite
    deps: ["${vars.corpora}/gum"]
    outputs: [training/pcfg, metrics/pcfg.json]
  - name: nlu
    help: Train the NLU on SNIPS
    script:
      - python -m spacy_nlpext train nlu "${vars.corpora}/snips/train.tsv.gz" --output training/nlu --overwrite
      - python -m spacy_nlpext evaluate training/nlu "${vars.corpora}/snips/test.tsv.gz" --output metrics/nlu.json --overwrite
    deps: ["${vars.corpora}/snips"]
    outputs: [training/nlu, metrics/nlu.json]
  - name: translation
    help: Train German to English on Multi30k, briefly
    script:
      - python -m spacy_nlpext train seq2seq "${vars.corpora}/multi30k/train.lc.norm.tok.de.gz" --target "${vars.corpora}/multi30k/train.lc.norm.tok.en.gz" --lang de --steps 1100 --output training/translation --overwrite
      - python -m spacy_nlpext evaluate training/translation "${vars.corpora}/multi30k/test_2016_flickr.lc.norm.tok.de.gz" --target "${vars.corpora}/multi30k/test_2016_flickr.lc.norm.tok.en.gz" --set tokenize=none --output metrics/translation.json --overwrite
    deps: ["${vars.corpora}/multi30k"]
    outputs: [training/translation, metrics/translation.json]

  # More corpora, and longer runs.
  - name: nlu-hwu64
    help: Train the NLU on HWU64
    script:
      - python -m spacy_nlpext train nlu "${vars.corpora}/hwu64/train.jsonl.gz" --output training/nlu-hwu64 --overwrite
      - python -m spacy_nlpext evaluate training/nlu-hwu64 "${vars.corpora}/hwu64/test.jsonl.gz" --output metrics/nlu-hwu64.json --overwrite
    deps: ["${vars.corpora}/hwu64"]
    outputs: [training/nlu-hwu64, metrics/nlu-hwu64.json]
  - name: nlu-clinc150
    help: Train the NLU on CLINC150, with no out-of-scope examples
    script:
      - python -m scripts.prepare.clinc "${vars.corpora}/clinc150" training/clinc150-data
      - python -m spacy_nlpext train nlu training/clinc150-data/train.jsonl --output training/nlu-clinc150 --overwrite
      - python -m spacy_nlpext evaluate training/nlu-clinc150 training/clinc150-data/test.jsonl --output metrics/nlu-clinc150.json --overwrite
    deps: ["${vars.corpora}/clinc150"]
    outputs: [training/nlu-clinc150, metrics/nlu-clinc150.json]
  - name: nlu-crosswoz
    help: Train the NLU on CrossWOZ
    script:
      - python -m spacy_nlpext train nlu "${vars.corpora}/crosswoz/train.jsonl.gz" --lang zh --output training/nlu-crosswoz --overwrite
      - python -m spacy_nlpext evaluate training/nlu-crosswoz "${vars.corpora}/crosswoz/test.jsonl.gz" --output metrics/nlu-crosswoz.json --overwrite
    deps: ["${vars.corpora}/crosswoz"]
    outputs: [training/nlu-crosswoz, metrics/nlu-crosswoz.json]
  - name: faq
    help: Retrieve COVID-Q's classes, with all of them stored and with a third left out
    script:
      - python -m scripts.prepare.responder faq "${vars.corpora}" training/faq-data
      - python -m spacy_nlpext train responder training/faq-data/train3.jsonl --generate false --output training/faq --overwrite
      - python -m spacy_nlpext evaluate training/faq training/faq-data/testA.jsonl --output metrics/faq.json --overwrite
      - python -m spacy_nlpext train responder training/faq-data/without_third_1.jsonl --generate false --output training/faq-open --overwrite
      - python -m spacy_nlpext evaluate training/faq-open training/faq-data/testA.jsonl --output metrics/faq-open.json --overwrite
    deps: ["${vars.corpora}/covid_q"]
    outputs: [training/faq, metrics/faq.json, metrics/faq-open.json]
  - name: science
    help: Answer ARC-Easy from its training pairs and EntailmentBank's facts
    script:
      - python -m scripts.prepare.responder science "${vars.corpora}" training/science-data
      - python -m spacy_nlpext train responder training/science-data --generate false --output training/science --overwrite
      - python -m spacy_nlpext evaluate training/science "${vars.corpora}/arc/easy_test.jsonl.gz" --output metrics/science.json --overwrite
    deps: ["${vars.corpora}/arc", "${vars.corpora}/entailment_bank"]
    outputs: [training/science, metrics/science.json]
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
      - python -m spacy_nlpext train seq2seq "${vars.corpora}/e2e/trainset.csv.gz" --width 128 --vocab-size 2000 --rate 0.004 --batch-size 800 --components.nlpext_responder.model.encoder_depth 1 --output training/data-to-text --overwrite
      - python -m spacy_nlpext evaluate training/data-to-text "${vars.corpora}/e2e/testset_w_refs.csv.gz" --set lowercase=true --output metrics/data-to-text.json --overwrite
      - python -m scripts.evaluate.slot_errors training/data-to-text "${vars.corpora}/e2e/testset_w_refs.csv.gz" metrics/data-to-text-slots.json
    deps: ["${vars.corpora}/e2e"]
    outputs: [training/data-to-text, metrics/data-to-text.json, metrics/data-to-text-slots.json]
  - name: translation-long
    help: Train German to English for longer
    script:
      - python -m spacy_nlpext train seq2seq "${vars.corpora}/multi30k/train.lc.norm.tok.de.gz" --target "${vars.corpora}/multi30k/train.lc.norm.tok.en.gz" --lang de --steps 2400 --batch-size 1000 --dropout 0.15 --output training/translation-long --overwrite
      - python -m spacy_nlpext evaluate training/translation-long "${vars.corpora}/multi30k/test_2016_flickr.lc.norm.tok.de.gz" --target "${vars.corpora}/multi30k/test_2016_flickr.lc.norm.tok.en.gz" --set tokenize=none --output metrics/translation-long.json --overwrite
    deps: ["${vars.corpora}/multi30k"]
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
      - python -m scripts.prepare.woz "${vars.corpora}/woz2" training/woz-project
      - python -m spacy_nlpext train assistant training/woz-project --output training/woz --overwrite
      - python -m spacy_nlpext evaluate training/woz training/woz-project/test.yml --output metrics/woz.json --overwrite
    deps: ["${vars.corpora}/woz2"]
    outputs: [training/woz, metrics/woz.json]

  # With a pretrained encoder, which is downloaded from Hugging Face.
  - name: pcfg-encoder
    help: Train the parser on GUM with RoBERTa's vectors
    script:
      - python -m spacy_nlpext train pcfg "${vars.corpora}/gum/train.ptb.gz" --encoder FacebookAI/roberta-base --output training/pcfg-encoder --overwrite
      - python -m spacy_nlpext evaluate training/pcfg-encoder "${vars.corpora}/gum/test.ptb.gz" --output metrics/pcfg-encoder.json --overwrite
    deps: ["${vars.corpora}/gum"]
    outputs: [training/pcfg-encoder, metrics/pcfg-encoder.json]
  - name: nlu-encoder
    help: Train the NLU on SNIPS with MiniLM
    script:
      - python -m spacy_nlpext train nlu "${vars.corpora}/snips/train.tsv.gz" --encoder all-MiniLM-L6-v2 --output training/nlu-encoder --overwrite
      - python -m spacy_nlpext evaluate training/nlu-encoder "${vars.corpora}/snips/test.tsv.gz" --output metrics/nlu-encoder.json --overwrite
    deps: ["${vars.corpora}/snips"]
    outputs: [training/nlu-encoder, metrics/nlu-encoder.json]
  - name: woz-encoder
    help: Track the user's goal on WOZ 2.0 with MiniLM
    script:
      - python -m scripts.prepare.woz "${vars.corpora}/woz2" training/woz-project
      - python -m spacy_nlpext train assistant training/woz-project --encoder all-MiniLM-L6-v2 --output training/woz-encoder --overwrite
      - python -m spacy_nlpext evaluate training/woz-encoder training/woz-project/test.yml --output metrics/woz-encoder.json --overwrite
    deps: ["${vars.corpora}/woz2"]
    outputs: [training/woz-encoder, metrics/woz-encoder.json]

  # The text stack.
  - name: tagger
    help: Train tags, lemmas and dependencies on EWT
    script:
      - python -m spacy_nlpext train tagger "${vars.corpora}/ud_english_ewt/en_ewt-ud-train.conllu.gz" --dev "${vars.corpora}/ud_english_ewt/en_ewt-ud-dev.conllu.gz" --output training/tagger --overwrite
      - python -m spacy_nlpext evaluate training/tagger "${vars.corpora}/ud_english_ewt/en_ewt-ud-test.conllu.gz" --output metrics/tagger.json --overwrite
      - python -m spacy_nlpext evaluate training/tagger "${vars.corpora}/ud_english_ewt/en_ewt-ud-test.conllu.gz" --set raw --output metrics/tagger-raw.json --overwrite
    deps: ["${vars.corpora}/ud_english_ewt"]
    outputs: [training/tagger, metrics/tagger.json, metrics/tagger-raw.json]
  - name: tagger-zh
    help: Train Chinese tags and dependencies on GSDSimp's development set
    script:
      - python -m spacy_nlpext train tagger "${vars.corpora}/ud_chinese_gsdsimp/zh_gsdsimp-ud-dev.conllu.gz" --lang zh --output training/tagger-zh --overwrite
      - python -m spacy_nlpext evaluate training/tagger-zh "${vars.corpora}/ud_chinese_gsdsimp/zh_gsdsimp-ud-test.conllu.gz" --output metrics/tagger-zh.json --overwrite
    deps: ["${vars.corpora}/ud_chinese_gsdsimp"]
    outputs: [training/tagger-zh, metrics/tagger-zh.json]
  - name: tagger-encoder
    help: Train tags, lemmas and dependencies on EWT with MiniLM
    script:
      - python -m spacy_nlpext train tagger "${vars.corpora}/ud_english_ewt/en_ewt-ud-train.conllu.gz" --encoder sentence-transformers/all-MiniLM-L6-v2 --output training/tagger-encoder --overwrite
      - python -m spacy_nlpext evaluate training/tagger-encoder "${vars.corpora}/ud_english_ewt/en_ewt-ud-test.conllu.gz" --output metrics/tagger-encoder.json --overwrite
    deps: ["${vars.corpora}/ud_english_ewt"]
    outputs: [training/tagger-encoder, metrics/tagger-encoder.json]
  - name: textcat
    help: Train sentiment on the UCI review sentences, and cross-validate it
    script:
      - python -m spacy_nlpext train textcat "${vars.corpora}/uci_sentiment" --output training/textcat --overwrite
      - python -m spacy_nlpext evaluate training/textcat "${vars.corpora}/uci_sentiment" --folds 10 --output metrics/textcat.json --overwrite
    deps: ["${vars.corpora}/uci_sentiment"]
    outputs: [training/textcat, metrics/textcat.json]
  - name: textcat-encoder
    help: The same, fine-tuning MiniLM in each fold
    script:
      - python -m spacy_nlpext train textcat "${vars.corpora}/uci_sentiment" --encoder all-MiniLM-L6-v2 --output training/textcat-encoder --overwrite
      - python -m spacy_nlpext evaluate training/textcat-encoder "${vars.corpora}/uci_sentiment" --folds 10 --output metrics/textcat-encoder.json --overwrite
    deps: ["${vars.corpora}/uci_sentiment"]
    outputs: [training/textcat-encoder, metrics/textcat-encoder.json]
  - name: keywords
    help: Count WikiText-2's validation paragraphs, and match the halves of its test ones
    script:
      - python -m spacy_nlpext train keywords "${vars.corpora}/wikitext2/wiki.valid.tokens.gz" --output training/keywords --overwrite
      - python -m spacy_nlpext evaluate training/keywords "${vars.corpora}/wikitext2/wiki.test.tokens.gz" --output metrics/keywords.json --overwrite
    deps: ["${vars.corpora}/wikitext2"]
    outputs: [training/keywords, metrics/keywords.json]
  - name: multiword
    help: Learn collocations from the text of EWT
    script:
      - python -m spacy_nlpext train multiword "${vars.corpora}/ud_english_ewt/en_ewt-ud-train.conllu.gz" --output training/multiword --overwrite
      - python -m spacy_nlpext evaluate training/multiword "${vars.corpora}/ud_english_ewt/en_ewt-ud-test.conllu.gz" --output metrics/multiword.json --overwrite
    deps: ["${vars.corpora}/ud_english_ewt"]
    outputs: [training/multiword, metrics/multiword.json]
  - name: ner
    help: Train spaCy's ner on WNUT-17, on the default CNN
    script:
      - python -m spacy_nlpext train ner "${vars.corpora}/wnut17/wnut17train.conll.gz" --dev "${vars.corpora}/wnut17/emerging.dev.conll.gz" --output training/ner --overwrite
      - python -m spacy_nlpext evaluate training/ner "${vars.corpora}/wnut17/emerging.test.annotated.gz" --output metrics/ner.json --overwrite
    deps: ["${vars.corpora}/wnut17"]
    outputs: [training/ner, metrics/ner.json]
  - name: ner-encoder
    help: Train it on RoBERTa's first eight layers
    script:
      - python -m spacy_nlpext train ner "${vars.corpora}/wnut17/wnut17train.conll.gz" --encoder FacebookAI/roberta-base --n-layers 8 --frozen-layers 3 --epochs 2 --output training/ner-encoder --overwrite
      - python -m spacy_nlpext evaluate training/ner-encoder "${vars.corpora}/wnut17/emerging.test.annotated.gz" --output metrics/ner-encoder.json --overwrite
    deps: ["${vars.corpora}/wnut17"]
    outputs: [training/ner-encoder, metrics/ner-encoder.json]
  - name: vectors
    help: Train word vectors on ELTeC, and score them on analogies
    script:
      - python -m spacy_nlpext train vectors "${vars.corpora}/eltec_eng/train.txt.xz" --output training/vectors --overwrite
      - python -m spacy_nlpext evaluate training/vectors "${vars.corpora}/google_analogies/questions-words.txt.gz" --output metrics/vectors.json --overwrite
    deps: ["${vars.corpora}/eltec_eng", "${vars.corpora}/google_analogies"]
    outputs: [training/vectors, metrics/vectors.json]
  - name: pretrain
    help: Pretrain the CNN and the BiLSTM on WikiText-2
    script:
      - python -m spacy pretrain configs/pretrain.cfg training/pretrained-cnn --paths.raw_text "${vars.corpora}/wikitext2/wiki.train.tokens.gz" --pretraining.max_epochs 1
      - python -m spacy pretrain configs/pretrain.cfg training/pretrained-bilstm --paths.raw_text "${vars.corpora}/wikitext2/wiki.train.tokens.gz" --pretraining.max_epochs 1 --vars.encoder bilstm
    deps: ["${vars.corpora}/wikitext2", configs/pretrain.cfg]
    outputs: [training/pretrained-cnn, training/pretrained-bilstm]
  - name: compare-encoders
    help: Compare the encoders on EWT tagging, with and without pretraining
    script:
      - python -m scripts.evaluate.encoders "${vars.corpora}" training/encoders --cnn training/pretrained-cnn --bilstm training/pretrained-bilstm
    deps: ["${vars.corpora}/ud_english_ewt", training/pretrained-cnn, training/pretrained-bilstm]
    outputs: [training/encoders]

  # Meaning.
  - name: relations
    help: Train relation extraction on SemEval-2010 Task 8
    script:
      - python -m spacy_nlpext train relations "${vars.corpora}/semeval2010_task8/TRAIN_FILE.TXT.gz" --output training/relations --overwrite
      - python -m spacy_nlpext evaluate training/relations "${vars.corpora}/semeval2010_task8/TEST_FILE_FULL.TXT.gz" --output metrics/relations.json --overwrite
    deps: ["${vars.corpora}/semeval2010_task8"]
    outputs: [training/relations, metrics/relations.json]
  - name: graphs
    help: Train enhanced dependency graphs on EWT
    script:
      - python -m spacy_nlpext train graphs "${vars.corpora}/ud_english_ewt/en_ewt-ud-train.conllu.gz" --output training/graphs --overwrite
      - python -m spacy_nlpext evaluate training/graphs "${vars.corpora}/ud_english_ewt/en_ewt-ud-test.conllu.gz" --output metrics/graphs.json --overwrite
    deps: ["${vars.corpora}/ud_english_ewt"]
    outputs: [training/graphs, metrics/graphs.json]
  - name: roles
    help: Train semantic roles on the Universal PropBank's dev file
    script:
      - python -m spacy_nlpext train roles "${vars.corpora}/up_ewt_srl/en_ewt-up-dev.conllu.gz" --output training/roles --overwrite
      - python -m spacy_nlpext evaluate training/roles "${vars.corpora}/up_ewt_srl/en_ewt-up-test.conllu.gz" --output metrics/roles.json --overwrite
    deps: ["${vars.corpora}/up_ewt_srl"]
    outputs: [training/roles, metrics/roles.json]
  - name: aspects
    help: Train aspect sentiment on MAMS
    script:
      - python -m spacy_nlpext train aspects "${vars.corpora}/mams_absa/train.xml.gz" --dev "${vars.corpora}/mams_absa/val.xml.gz" --output training/aspects --overwrite
      - python -m spacy_nlpext evaluate training/aspects "${vars.corpora}/mams_absa/test.xml.gz" --output metrics/aspects.json --overwrite
    deps: ["${vars.corpora}/mams_absa"]
    outputs: [training/aspects, metrics/aspects.json]
  - name: senses
    help: Train word senses on CoarseWSD-20 (non-commercial data, so never ship the result)
    script:
      - python -m spacy_nlpext train senses "${vars.corpora}/coarsewsd20" --output training/senses --overwrite
      - python -m spacy_nlpext evaluate training/senses "${vars.corpora}/coarsewsd20" --output metrics/senses.json --overwrite
    deps: ["${vars.corpora}/coarsewsd20"]
    outputs: [training/senses, metrics/senses.json]
  - name: coref
    help: Train coreference on GUM
    script:
      - python -m spacy_nlpext train coref "${vars.corpora}/gum/train.conllu.xz" --dev "${vars.corpora}/gum/dev.conllu.xz" --output training/coref --overwrite
      - python -m spacy_nlpext evaluate training/coref "${vars.corpora}/gum/test.conllu.xz" --output metrics/coref.json --overwrite
    deps: ["${vars.corpora}/gum"]
    outputs: [training/coref, metrics/coref.json]
  - name: linker
    help: Build a knowledge base from GUM's links
    script:
      - python -m spacy_nlpext train linker "${vars.corpora}/gum/train.conllu.xz" --output training/linker --overwrite
      - python -m spacy_nlpext evaluate training/linker "${vars.corpora}/gum/test.conllu.xz" --output metrics/linker.json --overwrite
    deps: ["${vars.corpora}/gum"]
    outputs: [training/linker, metrics/linker.json]
  - name: reading
    help: Store XQuAD's English passages, and score the reader with and without the passage given
    script:
      - python -m spacy_nlpext train responder "${vars.corpora}/xquad/xquad.en.json.gz" --output training/reading --overwrite
      - python -m spacy_nlpext evaluate training/reading "${vars.corpora}/xquad/xquad.en.json.gz" --output metrics/reading.json --overwrite
    deps: ["${vars.corpora}/xquad"]
    outputs: [training/reading, metrics/reading.json]
  - name: sql
    help: Learn GeoQuery's questions, and score execution accuracy on the question split
    script:
      - python -m spacy_nlpext train sql "${vars.corpora}/geoquery/geography.json.gz" --output training/sql --overwrite
      - python -m spacy_nlpext evaluate training/sql "${vars.corpora}/geoquery/geography.json.gz" --output metrics/sql.json --overwrite
    deps: ["${vars.corpora}/geoquery"]
    outputs: [training/sql, metrics/sql.json]

  # The bundled models. These write into the package, and need requirements-peers.txt.
  - name: bundle-segmenter
    help: Rebuild the Chinese segmenter
    script:
      - python -m scripts.bundle.segmenter "${vars.corpora}" spacy_nlpext/bundled/segmenter-zh.nlpext
    deps: [scripts/bundle/segmenter.py, scripts/bundle/segmenter_standard.py, scripts/bundle/segmenter_words.py, assets/segmenter, "${vars.corpora}/ud_chinese_gsdsimp"]
    outputs: [spacy_nlpext/bundled/segmenter-zh.nlpext]
  - name: bundle-idf
    help: Rebuild the English and Chinese IDF tables
    script:
      - python -m scripts.bundle.idf "${vars.corpora}" spacy_nlpext/bundled
    deps: [scripts/bundle/idf.py, assets/keywords/routine_words.txt, spacy_nlpext/bundled/segmenter-zh.nlpext, "${vars.corpora}/wikipedia_simple", "${vars.corpora}/wikitext2", "${vars.corpora}/eltec_eng", "${vars.corpora}/gum", "${vars.corpora}/ud_english_ewt", "${vars.corpora}/wikipedia_zh"]
    outputs: [spacy_nlpext/bundled/idf-en.nlpext, spacy_nlpext/bundled/idf-zh.nlpext]
  - name: bundle-subwords
    help: Rebuild the English vocabulary
    script:
      - python -m scripts.bundle.subwords "${vars.corpora}" spacy_nlpext/bundled/subwords-en.nlpext
    deps: [scripts/bundle/subwords.py, "${vars.corpora}/eltec_eng", "${vars.corpora}/wikitext2"]
    outputs: [spacy_nlpext/bundled/subwords-en.nlpext]
  - name: bundle-ngram
    help: Rebuild the English n-gram model
    script:
      - python -m scripts.bundle.ngram "${vars.corpora}" spacy_nlpext/bundled/ngram-en.nlpext
    deps: [scripts/bundle/ngram.py, "${vars.corpora}/eltec_eng", "${vars.corpora}/wikitext2", "${vars.corpora}/ud_english_ewt", "${vars.corpora}/arc", "${vars.corpora}/clinc150", "${vars.corpora}/gum"]
    outputs: [spacy_nlpext/bundled/ngram-en.nlpext]
  - name: bundle-pcfg
    help: Rebuild the English grammar
    script:
      - python -m scripts.bundle.pcfg "${vars.corpora}" spacy_nlpext/bundled/pcfg-en.nlpext
    deps: [scripts/bundle/pcfg.py, "${vars.corpora}/gum", "${vars.corpora}/ud_english_ewt", "${vars.corpora}/eltec_eng", "${vars.corpora}/wikitext2"]
    outputs: [spacy_nlpext/bundled/pcfg-en.nlpext]
  - name: bundle-vectors
    help: Distil the static vectors from MiniLM
    script:
      - python -m scripts.bundle.vectors "${vars.corpora}" spacy_nlpext/bundled/vectors-en.nlpext
    deps: [scripts/bundle/vectors.py, scripts/bundle/vectors_corpus.py, "${vars.corpora}/wikitext2", "${vars.corpora}/eltec_eng", "${vars.corpora}/clinc150", "${vars.corpora}/hwu64", "${vars.corpora}/snips", "${vars.corpora}/arc"]
    outputs: [spacy_nlpext/bundled/vectors-en.nlpext]
  - name: bundle-characters
    help: Rebuild the subword encoders' Unicode tables
    script:
      - python -m scripts.bundle.characters spacy_nlpext/subwords/characters.nlpext
    deps: [scripts/bundle/characters.py]
    outputs: [spacy_nlpext/subwords/characters.nlpext]

workflows:
  demo: [demo-assistant, demo-responder, assemble, show]
  package: [demo-assistant, demo-responder, assemble, build-wheels]
  all: [prepare, segmenter, subwords, ngram, pcfg, nlu, translation]
  more: [prepare, nlu-hwu64, nlu-clinc150, nlu-crosswoz, faq, science, chat, data-to-text, translation-long, woz, demo-assistant, assistant]
  text: [prepare, tagger, tagger-zh, ner, textcat, keywords, multiword, vectors]
  meaning: [prepare, relations, graphs, roles, aspects, senses, coref, linker, reading, sql]
  encoders: [prepare, pcfg-encoder, nlu-encoder, woz-encoder, tagger-encoder, ner-encoder, textcat-encoder, pretrain, compare-encoders]
  bundle: [prepare, bundle-characters, bundle-subwords, bundle-vectors, bundle-segmenter, bundle-idf, bundle-ngram, bundle-pcfg]
