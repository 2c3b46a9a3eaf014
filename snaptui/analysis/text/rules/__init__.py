"""The rules that describe text edits. Each is verified for one edit; `snaptui.patterns` finds those that recur."""
