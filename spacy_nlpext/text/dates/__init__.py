"""Dates, times, durations, numbers and amounts.

`tokens` splits the text, and `chart` parses it with the rules in `rules/` into the `values` that
the words state. `matching` chooses the mentions, `context` completes them from their neighbours,
`fragments` drops those that are parts of something unread, and `resolve` places the rest on the
calendar. `locales` has the words of languages other than English and Chinese. Start at `reader`.
"""
