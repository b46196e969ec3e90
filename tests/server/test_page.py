"""The page, in Chromium."""

import os
import re
import shutil
from pathlib import Path
from urllib.parse import urlsplit

import pytest

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=120_000)
pytestmark = pytest.mark.slow
MARKUP = '<img src=x onerror="document.title=1"><script>document.title=2</script>'
LONG = "The old farmer who lived beside the river said that he would sell his horses next spring."


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("needs Chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(), []
    page.set_default_timeout(120_000)
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert errors == []


def open_annotate(page, url):
    page.goto(url)
    page.click("#show-annotate")


def annotate(page, text):
    page.fill("#text", text)
    page.press("#text", "Enter")


def layer(page, title):
    """Return a layer, unfolded."""
    found = page.locator(".layer", has=page.locator("h2", has_text=title)).first
    if found.get_attribute("open") is None:
        found.locator("h2").click()
    return found


def say(page, message):
    n_turns = page.locator(".user").count()
    page.fill("#message", message)
    page.press("#message", "Enter")
    expect(page.locator(".user")).to_have_count(n_turns + 1)


def open_chat(page, url):
    page.goto(url)
    expect(page.locator("#message")).to_be_focused()


def assert_accessible(page):
    if "NLPEXT_AXE" not in os.environ:
        pytest.skip("needs the path of axe-core's axe.min.js in NLPEXT_AXE")
    page.evaluate(Path(os.environ["NLPEXT_AXE"]).read_text("utf-8"))
    violations = page.evaluate("axe.run()")["violations"]
    assert [(each["id"], each["nodes"][0]["html"]) for each in violations] == []


@pytest.mark.parametrize("width", [1200, 320])
def test_every_layer_is_drawn_from_this_server_alone(page, url, width):
    page.set_viewport_size({"width": width, "height": 800})
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    open_annotate(page, url)
    annotate(page, f"Book a flight and/or a train to Oslo {MARKUP}")
    expect(page.locator("#layers h2").first).to_contain_text(re.compile("Answer|Intent"))
    for title in ("Intent", "Trees", "Subwords", "Surprisal"):
        expect(layer(page, title).locator("> div")).to_be_visible()
    assert layer(page, "Words").locator("li").all_inner_texts()[3:6] == ["and/or", "a", "train"]
    assert page.locator("#layers img, #layers script").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert all(address.startswith(url) for address in asked)
    assert_accessible(page)


def test_every_tree_can_be_reached_and_enlarged(page, url):
    page.set_viewport_size({"width": 320, "height": 800})
    open_annotate(page, url)
    annotate(page, "Owls hunt. " * 43 + LONG)
    sentences = layer(page, "Trees").locator("details")
    expect(sentences).to_have_count(44)
    sentences.last.locator("summary").press("Enter")
    tree = sentences.last.locator("svg")
    assert tree.bounding_box()["width"] <= 320
    sentences.last.get_by_text("Enlarge").press("Enter")
    assert tree.bounding_box()["width"] > 640
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_the_later_text_wins(page, url):
    open_annotate(page, url)
    held = []
    page.route("**/pictures", lambda route: held.append(route), times=1)
    with page.expect_request("**/pictures"):
        annotate(page, "First text")
    expect(page.locator("#progress")).to_have_text("Working…")
    annotate(page, "Second text")
    expect(layer(page, "Words").locator("li")).to_have_text(["Second", "text"])
    held[0].continue_()
    expect(page.locator("#progress")).to_be_empty()
    expect(layer(page, "Words").locator("li")).to_have_text(["Second", "text"])


def test_enter_does_not_submit_while_composing(page, url):
    open_annotate(page, url)
    page.fill("#text", "ni")
    for key in ({"isComposing": True}, {"keyCode": 229}):
        page.dispatch_event("#text", "keydown", {"key": "Enter", **key})
    assert page.inner_text("#progress") + page.inner_text("#layers") == ""


def test_a_turn_shows_its_intent_actions_and_changed_slots(page, url):
    open_chat(page, url)
    expect(page.locator("#intents")).to_contain_text("flight")
    say(page, "Help me book a flight to Beijing tomorrow")
    expect(page.locator(".details").last).to_contain_text("Actions: flight_form")
    expect(page.locator(".details").last).to_contain_text("Intent: book_flight")
    say(page, "Oslo")
    say(page, "No, to Paris instead")
    expect(page.locator(".details").last).to_contain_text("Slot destination: Beijing → Paris")
    say(page, "What is photosynthesis?")
    expect(page.locator(".details").last).to_contain_text("the responder took it")
    say(page, MARKUP)
    expect(page.locator(".user").last).to_have_text(MARKUP)
    assert page.locator("#turns img").count() == 0
    assert_accessible(page)


def test_a_conversation_outlives_a_reload_until_it_is_started_again(page, url):
    open_chat(page, url)
    say(page, "Help me book a flight to Beijing tomorrow")
    page.reload()
    expect(page.locator(".user")).to_have_count(1)
    say(page, "Oslo")
    expect(page.locator(".bot").last).to_contain_text("from Oslo to Beijing")
    page.press("#start-again", "Enter")
    expect(page.locator("#turns li")).to_have_count(0)
    say(page, "I want to book a flight")
    expect(page.locator("#slots")).not_to_contain_text("Beijing")


def test_a_button_works_once_and_only_under_the_latest_reply(page, serve, bot, counter):
    with serve(bot) as url:
        open_chat(page, url)
        say(page, "/menu")
        say(page, "/menu")
        old, new = page.locator("#turns button").all()
        expect(old).to_be_disabled()
        new.dblclick()
        expect(page.locator("#slots")).to_contain_text("count = 1")
        expect(new).to_be_disabled()
        say(page, "/greet")
        assert len(counter.runs) == 1


def test_the_page_follows_a_server_that_stops_and_starts(page, serve, bot):
    with serve(bot) as url:
        open_chat(page, url)
        say(page, "/greet")
    page.fill("#message", "yes")
    page.press("#message", "Enter")
    expect(page.locator("#error")).to_contain_text("The server does not answer")
    expect(page.locator("#error")).to_be_in_viewport()
    assert (page.input_value("#message"), page.locator(".user").count()) == ("yes", 1)
    with serve(bot, port=urlsplit(url).port):
        expect(page.locator("#notice")).to_contain_text("has not kept your conversation")
        assert (page.input_value("#message"), page.locator(".user").count()) == ("yes", 0)
    with serve("blank:de", port=urlsplit(url).port):
        expect(page.locator("#about")).to_have_text("de")
        expect(page.locator("#notice")).to_contain_text("another pipeline")
        annotate(page, "Guten Tag")
        expect(page.locator(".layer")).to_have_count(1)
    annotate(page, "Gute Nacht")
    expect(page.locator("#error")).to_contain_text("The server does not answer")
    assert (page.input_value("#text"), page.locator(".layer").count()) == ("Gute Nacht", 0)


def test_the_token_is_checked_and_kept(page, serve, bot):
    with serve(bot, token="sécret") as url:
        page.goto(url)
        page.fill("#token", "wrong")
        page.press("#token", "Enter")
        expect(page.locator("#error")).to_have_text("That token is wrong.")
        page.fill("#token", "sécret")
        annotate(page, "hello")
        expect(page.locator("#show-chat")).to_be_visible()
        page.reload()
        expect(page.locator("#show-chat")).to_be_visible()
        expect(page.locator("#sign-in")).to_be_hidden()


def test_with_no_pipeline_named_the_ready_ones_are_served(page, serve):
    with serve(None) as url:
        page.goto(url)
        expect(page.locator("#about")).to_contain_text("en and zh")
        page.locator("#example-list button").first.click()
        expect(layer(page, "Dates")).to_contain_text("4000000 USD")
        annotate(page, "Maria Lopez sold her bakery in Madrid. She has retired.")
        expect(layer(page, "Names").locator("mark").first).to_have_text("Maria Lopez PER")
        expect(layer(page, "Semantic roles")).to_contain_text("Maria Lopez ARG0")
        expect(layer(page, "Coreference")).to_contain_text("She 1")
        expect(layer(page, "Dependencies")).to_contain_text("nsubj")
        annotate(page, "她明天去上海开会。")
        expect(layer(page, "Names").locator("mark")).to_contain_text("上海")
        assert_accessible(page)
