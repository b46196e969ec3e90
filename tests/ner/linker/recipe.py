from tests.recipes import ASSETS, Recipe

RECIPES = {"nlpext_names": Recipe(initialize={"data": ASSETS / "linker/entities.csv"})}
