PHONE = {"width": 390, "height": 800}


def press(page, key):
    """Press a key that leads to another page, and wait for that page."""
    with page.expect_navigation():
        page.keyboard.press(key)


def answer(page, key):
    """Press a key that answers a step, and wait for the reply to take the step's place."""
    step = page.locator("form.step").element_handle()
    page.keyboard.press(key)
    step.wait_for_element_state("hidden")
