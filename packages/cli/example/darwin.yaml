# Naming the model lets its evidence promote edits unattended. DARWIN_MODEL overrides it.
model: local:HuggingFaceTB/SmolLM2-360M-Instruct
