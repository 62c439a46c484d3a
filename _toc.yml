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
      - file: chapters/cue_3_3_bursts
      - file: chapters/cue_3_3_histories
      - file: chapters/cue_4_emulator
      - file: chapters/campaign
      - file: chapters/cue_5_fisher
      - file: chapters/cue_5_3_mocks
      - file: chapters/cue_6_1_binaries
      - file: chapters/cue_6_2_bpt
      - file: chapters/cue_6_3_limits
      - file: chapters/cue_6_4_speed
  - caption: The ECO paper
    chapters:
      - file: chapters/eco_2_architectures
      - file: chapters/eco_3_1_sample
      - file: chapters/eco_3_2_diagrams
      - file: chapters/eco_4_1_lines
      - file: chapters/eco_4_2_models
      - file: chapters/eco_4_4_distributions
      - file: chapters/eco_5_3_bimodality
      - file: chapters/eco_5_4_mass
  - caption: Manual
    chapters:
      - file: manual/predicting
      - file: manual/tables
      - file: manual/fitting
      - file: manual/architectures
      - file: manual/conventions
      - file: manual/limits
      - file: manual/sed_fitting
      - file: manual/retraining
      - file: manual/forking
      - file: manual/api
      - file: references
