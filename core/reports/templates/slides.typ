// Every word arrives as a JSON string, which typst never reads as markup.
#let deck = json(bytes(sys.inputs.data))
#let accent = rgb("#14508c")
#let soft = rgb("#485364")
#let tones = (up: rgb("#ad4700"), down: rgb("#00659e"))

#set document(title: "Briefing")
#set text(font: deck.fonts, size: 22pt, lang: "en", fill: rgb("#1a2330"))
#set par(leading: 0.45em, spacing: 0.6em)
#set page(width: 960pt, height: 540pt, margin: (x: 40pt, top: 34pt, bottom: 40pt), footer: context {
  set text(size: 12pt, fill: soft)
  grid(columns: (1fr, auto), deck.footer, counter(page).display("1 / 1", both: true))
})
#show heading.where(level: 1): set text(size: 34pt, fill: accent)
#show heading.where(level: 2): set text(size: 24pt)

#let counts(slide) = table(
  columns: (2fr,) + (1fr,) * (slide.header.len() - 1),
  align: (column, _) => horizon + if column == 0 { left } else { right },
  inset: (x: 8pt, y: 6.5pt),
  stroke: (_, row) => (bottom: if row < 2 { 1.2pt } else { 0.5pt + luma(200) }),
  table.header(..slide.header.map(name => text(size: 17pt, fill: soft, name))),
  ..slide.rows.flatten().map(cell => if cell.change == none { cell.words } else {
    text(fill: tones.at(cell.change), strong(cell.words))
  }),
)

#let lists(slide) = grid(columns: (1fr,) * 3, column-gutter: 28pt, ..slide.groups.map(group => {
  block(width: 100%, stroke: (bottom: 1.2pt), inset: (y: 8pt), heading(level: 2, group.title))
  for (name, detail) in group.entries {
    block(above: 16pt)[#text(size: 20pt, name) \ #text(size: 17pt, fill: soft, detail)]
  }
}))

#let series(slide) = grid(
  columns: (1fr, 440pt),
  column-gutter: 26pt,
  list(spacing: 0.8em, tight: false, ..slide.points),
  image(bytes(slide.map), format: "svg", width: 100%, alt: "Map of the series"),
)

#for slide in deck.slides {
  pagebreak(weak: true)
  // Long words shrink a slide; they never spill on to another.
  layout(area => {
    let body = block(width: area.width, {
      heading(slide.title)
      block(above: 14pt, below: 16pt, slide.headline)
      (counts: counts, lists: lists, series: series).at(slide.kind)(slide)
      block(above: 14pt, text(size: 15pt, fill: soft, slide.footnote))
    })
    scale(calc.min(1, area.height / measure(body).height) * 99.9%, origin: top + left, reflow: true, body)
  })
}
