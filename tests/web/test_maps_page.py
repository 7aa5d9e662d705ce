from flowviz.density.rules import RULES

PLOTS = [*(f"map-{rule}" for rule in RULES), "surface"]


def test_the_first_screen_is_a_picture_that_needs_no_scrolling(page):
    assert page.text("#sample-title") == "Spleen (simulated)"
    for element in [*PLOTS, "x-channel", "estimator", "bandwidth", "rule", "style"]:
        box = page.find(f"#{element}").rect
        assert min(box["x"], box["y"]) >= 0
        assert box["x"] + box["width"] <= 1440
        assert 15 < box["height"] <= 900 - box["y"], element
