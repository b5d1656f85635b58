"""Reads a view back as a browser or a Markdown renderer would."""

from html.parser import HTMLParser
from xml.etree.ElementTree import fromstring

from markdown_it import MarkdownIt


class Page(HTMLParser):
    """`markup` has the tags with their attribute names; `pieces` has each text with the tag before it."""

    def __init__(self, source):
        super().__init__()
        self.markup, self.pieces, self.attributes = [], [], []
        self.feed(source)
        self.close()
        self.text = "".join(text for _, text in self.pieces)

    def handle_starttag(self, tag, attrs):
        self.markup.append((tag, *(name for name, _ in attrs)))
        self.attributes += attrs

    def handle_endtag(self, tag):
        self.markup.append((f"/{tag}",))

    def handle_data(self, data):
        self.pieces.append((self.markup[-1][0] if self.markup else "", data))


def as_html(markdown):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)


def tables(markdown):
    """Each table as rows of cell texts."""
    document = fromstring(f"<body>{as_html(markdown)}</body>")
    return [
        [["".join(cell.itertext()) for cell in row] for row in table.iter("tr")]
        for table in document.iter("table")
    ]
