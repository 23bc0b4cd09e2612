"""Where plain HTTP must take care to do what a browser does, and the order of DESDLets."""

from kit import (
    BASE,
    Case,
    Request,
    echo_cookies,
    page,
    redirect,
    requested,
    script,
    show,
    visit_echo,
)


def describe(request: Request) -> str:
    post = request.earlier[-1]
    return show(f"{request.target} after {post.headers.get('origin')}") + echo_cookies(request)


CASES = [
    Case(
        "origin-location-and-odd-cookies",
        "A POST names its origin; a redirect and its cookies are read as a browser reads them.",
        visit_echo('<INVOKE SERVICE="Echo" PATH="//form"/>').replace("//samp", "//body"),
        {
            "/": page('<form method="post" action="/in/sign"></form>'),
            "/in/sign": redirect(
                "..\\home?sig=a|[1]#top",
                cookies=[
                    "a=1; Path=/; Max-Age=soon",
                    "b=2; Path=/; Domain=",
                    "c=3; Version=2; Path=/",
                    "d=4; Path=/; Max-Age=0",
                ],
            ),
            "*": describe,
        },
        [{"Sent": f"/home?sig=a|[1] after {BASE}a=1 b=2 c=3"}],
    ),
    Case(
        "nothing-runs-after-a-veto",
        "A DESDLet that follows RemoveRepeated does not run for an address that is repeated.",
        script("""
            <SERVICE NAME="Start">
              <FOREACH PATH="//a">
                <VAR NAME="Title" PATH="."/>
                <INVOKE SERVICE="Item" PATH="." DESDLET="RemoveRepeated save2db"/>
              </FOREACH>
            </SERVICE>
            <SERVICE NAME="Item"/>"""),
        {"/": '<a href="/1">Awl</a><a href="/1#top">Again</a><a href="/2">Bit</a>', "*": "Item"},
        [{"Title": "Awl"}, {"Title": "Bit"}],
        checks=[requested("/1", 1)],
    ),
]
