def run(address: object) -> None:
    pass
