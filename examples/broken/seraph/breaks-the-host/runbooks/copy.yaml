title: Copy a note
summary: Keep a copy before editing.
workflow: copy
