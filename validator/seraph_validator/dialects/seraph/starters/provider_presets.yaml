name: $name
label: Everyday model
# The model's name, as the operator's provider knows it.
default_model: your-model
notes: Say what this model is good for.
