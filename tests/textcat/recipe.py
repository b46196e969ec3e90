from tests.recipes import ASSETS, Recipe

RECIPES = {"nlpext_textcat": Recipe(initialize={"data": ASSETS / "textcat/reviews.csv"})}
