"""Events, from semantic roles, entities and dates."""
