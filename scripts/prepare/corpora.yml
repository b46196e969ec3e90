# The corpora that the workflows use: each one's licence, and the files that it is made from.
# A repository is on GitHub. Its commit is the checksum of those files, which git verifies.

arc:
  about: ARC (CC BY-SA 4.0)
  sources:
    - repository: allenai/OLMo
      commit: 59a53e3f68e546330ca5a99ec626e58f9ab96494
      paths:
        - olmo_data/oe_eval_tasks/arc_easy/train_rc_5shot/requests.jsonl.gz
        - olmo_data/oe_eval_tasks/arc_easy/val_rc_5shot/requests.jsonl.gz
        - olmo_data/oe_eval_tasks/arc_easy/test_rc_5shot/requests.jsonl.gz
        - olmo_data/oe_eval_tasks/arc_challenge/train_rc_5shot/requests.jsonl.gz
        - olmo_data/oe_eval_tasks/arc_challenge/val_rc_5shot/requests.jsonl.gz
        - olmo_data/oe_eval_tasks/arc_challenge/test_rc_5shot/requests.jsonl.gz
clinc150:
  about: CLINC150 (CC BY 3.0)
  sources:
    - repository: clinc/oos-eval
      commit: 828f8093932c8fe6ca7936c3d2e52903b1c523de
      paths: [data/data_full.json, data/domains.json]
coarsewsd20:
  about: CoarseWSD-20 (CC BY-NC 4.0)
  sources:
    - repository: danlou/bert-disambiguation
      commit: d8728bc5f0bbd2a14cdeb19aa71844fb89a31cb6
      paths: [data/CoarseWSD-20/]
covid_q:
  about: COVID-Q (GPL-3.0)
  sources:
    - repository: JerryWeiAI/COVID-Q
      commit: 73dfa475e8a03c5c74223c2c37d85b87fae7dca7
      paths: [dataset_classes/train3.csv, dataset_classes/testA.csv, dataset_classes/testB.csv]
crosswoz:
  about: CrossWOZ (Apache-2.0)
  sources:
    - repository: thu-coai/CrossWOZ
      commit: df82c9fdff91b9b130f2d6b89110d3870ba6260e
      paths: [data/crosswoz/val.json.zip, data/crosswoz/test.json.zip]
e2e:
  about: E2E NLG Challenge (CC BY-SA 4.0)
  sources:
    - repository: tuetschek/e2e-dataset
      commit: ab0d967dd5729ce455ef14ba9ffafc456a335264
      paths: [trainset.csv, devset.csv, testset_w_refs.csv]
eltec_eng:
  about: ELTeC English novels (public domain; markup CC BY 4.0)
  sources:
    - repository: COST-ELTeC/ELTeC-eng
      commit: 3db3b6738a836f0e1b276b6c9703e42f4297f978
      paths: [level1/]
entailment_bank:
  about: EntailmentBank (Apache-2.0; its questions CC BY-SA 4.0)
  sources:
    - repository: allenai/entailment_bank
      commit: daac2fdb7ab52ec3ef8f2953f59288c1edd7c2f0
      paths:
        - data/processed_data/angles/task_1/
        - data/public_dataset/entailment_trees_emnlp2021_data_v2/supporting_data/
ewt_propbank:
  about: Penn trees and PropBank roles for the English Web Treebank (CC BY-SA 4.0 in PropBank's release; the trees originate in LDC2012T13)
  sources:
    - repository: propbank/propbank-release
      commit: 4abade0b53ce4a181e1d98b3518101c1a44d395a
      paths: [data/google/ewt/*/00/*.gold_skel]
    - repository: UniversalDependencies/UD_English-EWT
      commit: 15d613d8447b3478787d4c278730a1e48a945efb
      paths: [en_ewt-ud-*.conllu]
geoquery:
  about: GeoQuery in SQL, with its database (GPL-2.0)
  sources:
    - repository: jkkummerfeld/text2sql-data
      commit: 5050bad2309a93636ea4788d3660c9202bf11e0e
      paths: [data/geography.json, data/geography-db.added-in-2020.sqlite]
golden_rules:
  about: The English Golden Rules of sentence splitting (MIT)
  sources:
    - repository: nipunsadvilkar/pySBD
      commit: 5905f13be4fc95f407b98392e0ec303617a33d86
      paths: [benchmarks/english_golden_rules.py]
google_analogies:
  about: Google's word analogies (Apache-2.0; evaluation only)
  sources:
    - repository: tmikolov/word2vec
      commit: 20c129af10659f7c50e86e3be406df663beff438
      paths: [questions-words.txt]
gum:
  about: GUM 11.1 (annotations CC BY 4.0; the texts' licences vary by genre)
  sources:
    - repository: amir-zeldes/gum
      commit: 72ce5ac14978a324c2fd18d49484e65292cbe316
      paths: [splits.md, const/, dep/]
hwu64:
  about: HWU64, fold 1 (CC BY 4.0)
  sources:
    - repository: xliuhw/NLU-Evaluation-Data
      commit: f6071b496b17d71e6eb43f543af0707f4ff30557
      paths:
        - CrossValidation/out4RasaReal/*_169_80Train/CrossValidation/KFold_1/merged*/*_Merged_*.json
ja_wikipedia_corpus:
  about: Kyoto University's Wikipedia Annotated Corpus, words only (CC BY-SA 4.0)
  sources:
    - repository: ku-nlp/WikipediaAnnotatedCorpus
      commit: 7d87af5ebb4ddb5aca5b6b99f00d66cfa239c570
      paths: [id/, knp/]
litbank:
  about: LitBank's coreference (CC BY 4.0)
  sources:
    - repository: dbamman/litbank
      commit: 3e50db0ffc033d7ccbb94f4d88f6b99210328ed8
      paths: [coref/conll/*.conll, coref/tsv/*.ann]
mams_absa:
  about: MAMS aspect sentiment (Apache-2.0)
  sources:
    - repository: siat-nlp/MAMS-for-ABSA
      commit: cddcdb0f423b3fdb2c76b70744737abed3a00d17
      paths: [data/MAMS-ATSA/raw/*.xml]
massive:
  about: MASSIVE 1.1 in six locales, from a third party's copy (CC BY 4.0, Amazon)
  sources:
    - repository: bujo-eayn/MASSIVE
      commit: 6e20d4e384751713991bf52c394c31afab296ea3
      paths:
        - data/en-US.jsonl
        - data/zh-CN.jsonl
        - data/de-DE.jsonl
        - data/es-ES.jsonl
        - data/ja-JP.jsonl
        - data/th-TH.jsonl
multi30k:
  about: Multi30k (non-commercial research and education only)
  sources:
    - repository: multi30k/dataset
      commit: a3d2e0d26b56f3846f66a952536ffed4e401d05a
      paths:
        - data/task1/tok/train.lc.norm.tok.de
        - data/task1/tok/train.lc.norm.tok.en
        - data/task1/tok/val.lc.norm.tok.de
        - data/task1/tok/val.lc.norm.tok.en
        - data/task1/tok/test_2016_flickr.lc.norm.tok.de
        - data/task1/tok/test_2016_flickr.lc.norm.tok.en
openstax:
  about: Five OpenStax science textbooks (CC BY 3.0 and 4.0 at these commits)
  sources:
    - repository: philschatz/biology-concepts-book
      commit: beab455e3b5573c027a24053fddb49e879fe0e5d
      paths: [SUMMARY.md, contents/*.md]
    - repository: philschatz/biology-book
      commit: cf3dc8c0d87f9dc4d0556464a4ac33b58dd9d726
      paths: [SUMMARY.md, contents/*.md]
    - repository: philschatz/chemistry-book
      commit: a6ac3918e61cbedf0589c5b43e748dc8a7edf5e2
      paths: [SUMMARY.md, contents/*.md]
    - repository: philschatz/astronomy-book
      commit: ff8ede5abbee727f092ae62b108d227a25573c4b
      paths: [SUMMARY.md, contents/*.md]
    - repository: openstax/osbooks-physics
      commit: ff78c7a8150fdda5ed1f786ac59ac25cdd532ef0
      paths: [collections/physics.collection.xml, modules/*/index.cnxml]
semeval2010_task8:
  about: SemEval-2010 Task 8 (CC BY 3.0)
  sources:
    - repository: sahitya0000/Relation-Classification
      commit: 8eebbf2727013aaaa5ecd18b1f4732bd848e1e1c
      paths:
        - corpus/SemEval2010_task8_training/TRAIN_FILE.TXT
        - corpus/SemEval2010_task8_testing_keys/TEST_FILE_FULL.TXT
sighan2005:
  about: SIGHAN 2005 bakeoff, PKU and MSR (research use; evaluation only)
  sources:
    - repository: yuikns/icwb2-data
      commit: 873a51fa6234c644126d2f2c5c603a97809d2e49
      paths:
        - gold/pku_test_gold.utf8
        - gold/pku_training_words.utf8
        - gold/msr_test_gold.utf8
        - gold/msr_training_words.utf8
snips:
  about: SNIPS in the split of Goo et al. (CC0)
  sources:
    - repository: monologg/JointBERT
      commit: 00324f60dda4a491b2913bc3065ae93966caea3f
      paths: [data/snips/]
uci_sentiment:
  about: UCI's Sentiment Labelled Sentences (CC BY 4.0)
  sources:
    - repository: microsoft/ML-Server-Python-Samples
      commit: 602efb8f561998d438fed0c51f63a6ecd3077248
      paths: [microsoftml/202/data/sentiment_analysis/*_labelled.txt]
ud_chinese_gsdsimp:
  about: UD Chinese GSDSimp (CC BY-SA 4.0)
  sources:
    - repository: UniversalDependencies/UD_Chinese-GSDSimp
      commit: eb3aed31ebb170897405ee5cd1db83a1a0b11864
      paths: [zh_gsdsimp-ud-*.conllu]
ud_english_ewt:
  about: UD English-EWT (CC BY-SA 4.0)
  sources:
    - repository: UniversalDependencies/UD_English-EWT
      commit: 15d613d8447b3478787d4c278730a1e48a945efb
      paths: [en_ewt-ud-*.conllu]
ud_thai_tud:
  about: UD Thai TUD (CC BY-SA 4.0)
  sources:
    - repository: UniversalDependencies/UD_Thai-TUD
      commit: 58c2058bcd542a759c03bcac4cf6e48aff27cf50
      paths: [th_tud-ud-*.conllu]
uner_chinese:
  about: Universal NER on GSDSimp (CC BY-SA 4.0)
  sources:
    - repository: UniversalNER/UNER_Chinese-GSDSIMP
      commit: 1f0307599dece7b83f4cba90ce9b63ef37a7b162
      paths: [zh_gsdsimp-ud-*.iob2]
uner_ewt:
  about: Universal NER on EWT, with an early draft of its training set (CC BY-SA 4.0)
  sources:
    - repository: UniversalNER/UNER_English-EWT
      commit: 8ed072de2fd24022cc62458997fe96a8fe191ea4
      paths: [en_ewt-ud-dev.iob2, en_ewt-ud-test.iob2]
    - repository: UniversalNER/UNER_English-EWT
      commit: 0c7ce0debb13a7d304da656f16309397e8ff36ef
      paths: [en_ewt-ud-train.iob2]
up_ewt_srl:
  about: Universal Proposition Bank 1.0, English-EWT (CDLA-Sharing-1.0 and CC BY-SA 4.0)
  sources:
    - repository: UniversalPropositions/UP-1.0
      commit: b955f2aa8295834fcd0256c131de641116a8443a
      paths: [UP_English-EWT/en_ewt-up-dev.conllu, UP_English-EWT/en_ewt-up-test.conllu]
wikipedia_simple:
  about: Simple English Wikipedia of 2017, from a third party's copy (CC BY-SA 3.0)
  sources:
    - repository: hudsonmiears/Automatic-Text-Selector
      commit: 8a9755705745e7980814ade707993bbd11cd8579
      paths:
        - extracted/A[AB]/wiki_*
wikipedia_zh:
  about: A part of Chinese Wikipedia of 2023, from a third party's copy (CC BY-SA 4.0)
  sources:
    - repository: overweightbarracuda/science_fair2324
      commit: e65b1a19ab14ce4a69eea8f7d9d819d67aab881b
      paths: [text/AA/]
wikitext2:
  about: WikiText-2 (CC BY-SA)
  sources:
    - repository: ProFatXuanAll/demo-dataset
      commit: 4532f32bb07fdca619722d320e97dc16a8eaeb0f
      paths: [wikitext-2/wiki.*.tokens.zip]
wnut17:
  about: WNUT 2017 entities (CC BY 4.0)
  sources:
    - repository: leondz/emerging_entities_17
      commit: e52a2d2a71ac1a051ca2d532eef28653c5c02603
      paths: [wnut17train.conll, emerging.dev.conll, emerging.test.annotated]
woz2:
  about: WOZ 2.0 (Apache-2.0)
  sources:
    - repository: nmrksic/neural-belief-tracker
      commit: 63b5933d867fd9dacc2bfadcc5f6be3a3ef8ee77
      paths:
        - data/woz/woz_train_en.json
        - data/woz/woz_validate_en.json
        - data/woz/woz_test_en.json
        - ontologies/ontology_dstc2_en.json
xquad:
  about: XQuAD (CC BY-SA 4.0)
  sources:
    - repository: google-deepmind/xquad
      commit: 7d30520c717524000f0d9d2f9c10a069acd9d285
      paths: [xquad.en.json, xquad.zh.json]
xsid:
  about: xSID 0.7 (CC BY-SA 4.0; evaluation only)
  sources:
    - repository: mainlp/xsid
      commit: 761d926c3f2e9f6bea13192d2f39cec1d04d9777
      paths:
        - data/xSID-0.7/en.valid.conll
        - data/xSID-0.7/en.test.conll
        - data/xSID-0.7/zh.valid.conll
        - data/xSID-0.7/zh.test.conll
