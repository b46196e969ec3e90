"""The page that draws a text's layers and holds a conversation."""
