name: long-form
label: Long-form writing
default_model: writing-primary
notes: Prefer a model that holds a long context.
