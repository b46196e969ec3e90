from tests.recipes import ASSETS, Recipe

RECIPES = {
    "nlpext_sql": Recipe(
        initialize={"data": ASSETS / "sql/questions.csv", "steps": 60, "networks": 1}
    )
}
