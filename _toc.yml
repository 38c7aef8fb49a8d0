format: jb-book
root: book/index
parts:
  - caption: Start here
    chapters:
      - file: book/setup
  - caption: "Part I: Foundations"
    chapters:
      - file: notebooks/01_first_detector
      - file: notebooks/02_simulating_transactions
      - file: notebooks/03_features
      - file: notebooks/04_metrics
      - file: notebooks/05_validation
      - file: book/self_test_1
  - caption: "Part II: Models"
    chapters:
      - file: notebooks/06_linear_models
      - file: notebooks/07_tree_models
      - file: notebooks/08_neighbours_and_networks
      - file: notebooks/09_comparing_models
      - file: notebooks/10_permutation_importance
      - file: notebooks/11_model_surfaces
      - file: book/self_test_2
  - caption: "Part III: Better detectors"
    chapters:
      - file: notebooks/12_swarm_selection
      - file: notebooks/13_xgboost_tuning
      - file: notebooks/14_imbalance
      - file: notebooks/15_thresholds_and_money
      - file: notebooks/16_reaching_the_ceiling
      - file: book/self_test_3
  - caption: "Part IV: Real transactions"
    chapters:
      - file: notebooks/17_real_data
      - file: notebooks/18_real_models
      - file: notebooks/19_real_swarm
      - file: notebooks/20_real_xgboost
      - file: notebooks/21_real_rare_events
      - file: book/self_test_4
  - caption: "Part V: Your turn"
    chapters:
      - file: notebooks/22_your_own_data
      - file: notebooks/23_scaling_up
      - file: book/self_test_5
  - caption: "Part VI: A messier world"
    chapters:
      - file: notebooks/24_a_messier_bank
      - file: notebooks/25_more_columns
      - file: notebooks/26_sequences
      - file: notebooks/27_graphs
      - file: book/self_test_6
  - caption: "Part VII: In service"
    chapters:
      - file: notebooks/28_explaining_alerts
      - file: notebooks/29_late_labels
      - file: notebooks/30_drift_and_retraining
      - file: notebooks/31_going_live
      - file: book/self_test_7
      - file: book/capstone
  - caption: Reference
    chapters:
      - file: book/pitfalls
      - file: book/glossary
      - file: book/standard_calls
      - file: book/teaching
      - file: book/detector
      - file: book/file_formats
      - file: book/api
      - file: book/benchmarks
      - file: book/references
