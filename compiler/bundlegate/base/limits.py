"""The sizes past which input is refused."""

MEGABYTE = 1024 * 1024

FILES_PER_BUNDLE = 200_000
FOLDER_DEPTH = 100
LINKED_FOLDERS = 1_000  # links to links multiply what they lead to
MARKDOWN_BYTES = 32 * MEGABYTE
JSON_BYTES = 64 * MEGABYTE
FRONTMATTER_BYTES = MEGABYTE
YAML_DEPTH = 50
YAML_VALUES = 500_000  # with every alias expanded
YAML_CHARACTERS_PER_VALUE = 32  # a longer text counts as several
UNPACKED_BYTES = 2048 * MEGABYTE
CONCEPT_TOKENS = 100_000  # a warning, not a refusal
EXPRESSION_CHARACTERS = 2_000
EXPRESSION_NUMBERS = 100  # each may have several meanings, which are tried against each other
EXPRESSION_DEPTH = 30
VERDICT_CHARACTERS = 65_536  # of a reason or a free text; as much as a comment holds
HIGHEST_RATE = 2  # a measure may beat its estimate, but `81` is a slip for `81%`
SOURCE_BYTES = 256 * MEGABYTE  # a sheet, a document or a service's answer
SOURCE_UNPACKED_BYTES = 1024 * MEGABYTE  # an XLSX or DOCX file, which is a zip
WORD_XML_BYTES = 32 * MEGABYTE  # a DOCX file without its pictures
WORD_ELEMENTS = 1_500_000  # in that XML; each takes over a kilobyte once parsed
PDF_PAGES = 10_000
PDF_PAGE_CHARACTERS = 200_000
PDF_RULE_CROSSINGS = 100_000  # a page with more is a drawing, and its lines make no cells
TABLE_ROWS = 250_000
TABLE_CELLS = 20_000_000
INGESTED_CONCEPT_TOKENS = 8_000  # a longer source is split
SHARDS = 256  # the jobs in one of GitHub's matrices

SERVICE_ATTEMPTS = 4  # of one request to GitHub, through its API or git
