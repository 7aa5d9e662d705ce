from dash.development.base_component import Component


def layout() -> list[Component]:
    return []
