format: jb-book
root: index
parts:
  - caption: Start here
    chapters:
      - file: chapters/quick_start
      - file: chapters/fit_your_own_galaxy
      - file: scorecard
  - caption: The Cue paper
    chapters:
      - file: chapters/cue_2_model
      - file: chapters/cue_3_sources
      - file: chapters/cue_4_emulator
      - file: chapters/campaign
      - file: chapters/cue_5_fisher
      - file: chapters/cue_6_2_bpt
      - file: chapters/cue_6_4_speed
  - caption: Manual
    chapters:
      - file: manual/predicting
      - file: manual/tables
      - file: manual/fitting
      - file: manual/architectures
      - file: manual/limits
      - file: manual/retraining
      - file: manual/forking
      - file: manual/api
      - file: references
