lstm:
  learners: 40
  seasonal: true
  min_group_days: 240
  leave_out: []
  training:
    hidden_units: 16
    activation: sin
    batch_size: 32
    learning_rate: 0.025
    max_epochs: 60
    max_steps: 300
    patience: 3
    device: auto
    precision: auto
    compile: true
