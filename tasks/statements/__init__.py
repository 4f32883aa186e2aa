"""The few statements that every step runs, compiled once from the models.

The ORM compiles a query each time, which costs ten times what the database then takes to run it.
Everything off that path uses the ORM as usual.
"""
