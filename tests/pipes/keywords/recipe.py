from tests.recipes import ASSETS, Recipe

RECIPES = {"nlpext_keywords": Recipe(initialize={"data": ASSETS / "keywords/notes.csv"})}
