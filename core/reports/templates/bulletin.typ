// Every word arrives as a JSON string, which typst never reads as markup.
#let bulletin = json(bytes(sys.inputs.data))
#let grey = luma(70)
#let rule = 0.5pt + luma(150)

#set document(title: bulletin.reference)
#set text(font: bulletin.fonts, size: 9pt, lang: "en", top-edge: 0.75em, bottom-edge: -0.2em)
#set par(leading: 0.3em, spacing: 0.5em)
#set block(spacing: 7pt)
#set page(
  paper: bulletin.paper,
  margin: (x: 14mm, top: 12mm, bottom: 22mm),
  footer-descent: 2mm,
  footer: context {
    set text(size: 7.5pt)
    block(stroke: (top: 1pt), inset: (top: 4pt), grid(
      columns: (1fr, auto),
      gutter: 3pt,
      column-gutter: 12pt,
      strong(bulletin.caution), [#bulletin.reference, page #counter(page).display("1 of 1", both: true)],
      grid.cell(colspan: 2)[*Handling:* #bulletin.handling],
    ))
  },
)
#show heading.where(level: 1): set text(size: 15pt)
#show heading.where(level: 2): it => block(above: 9pt, below: 4pt, sticky: true, text(size: 9pt, upper(it.body)))

// Cuts a cell to a number of lines, so that the length of the table is predictable.
#let fitted(words, lines) = layout(cell => {
  let letters = words.clusters()
  let room = cell.width * (if lines == 1 { 1 } else { lines - 0.3 })
  let shown = words
  while letters.len() > 1 and measure(shown).width > room {
    let keep = calc.min(letters.len() - 1, calc.floor(letters.len() * (room / measure(shown).width)))
    letters = letters.slice(0, calc.max(1, keep))
    shown = letters.join() + "…"
  }
  shown
})

#let week(shares) = {
  set text(size: 6.5pt, fill: grey)
  let days = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
  grid(
    columns: (18pt,) + (1fr,) * 24,
    rows: 7.5pt,
    align: horizon,
    ..days.zip(shares).map(((day, hours)) => (
      day,
      ..hours.map(share => grid.cell(fill: luma(100% - 88% * share), stroke: 0.25pt + luma(190))[]),
    )).flatten(),
    [], ..("00:00", "06:00", "12:00", "18:00").map(hour => grid.cell(colspan: 6, align: bottom, hour)),
  )
}

#block(stroke: (bottom: 2pt), inset: (bottom: 6pt), grid(
  columns: (1fr, auto),
  column-gutter: 12pt,
  align: (left + bottom, right + bottom),
  [#text(size: 14pt, strong(bulletin.agency)) \ #text(fill: grey, bulletin.contact)],
  [#text(size: 11pt, tracking: 0.6pt)[*CRIME SERIES BULLETIN*] \ #text(fill: grey)[Issued #bulletin.issued]],
))

#grid(
  columns: (1fr, auto),
  column-gutter: 12pt,
  align: horizon,
  [#heading(bulletin.title) #text(fill: grey, bulletin.subtitle)],
  box(stroke: 1pt, inset: 6pt, align(center)[#text(size: 11pt, strong(bulletin.reference)) \ #bulletin.confidence]),
)

#text(size: 10pt, bulletin.summary)

#grid(
  columns: (57%, 1fr),
  column-gutter: 12pt,
  [
    #block(stroke: rule, inset: 0.25pt, below: 3pt, image(bytes(bulletin.map), format: "svg", width: 100%, alt: bulletin.map_caption))
    #text(size: 7.5pt, bulletin.map_caption)
  ],
  [
    #set text(size: 8.5pt)
    == What the crimes share
    #list(spacing: 3pt, tight: false, ..bulletin.shared)
    == When it happens
    #if bulletin.week != none { block(below: 5pt, week(bulletin.week)) }
    #bulletin.timing
  ],
)

#block(width: 100%, fill: luma(238), stroke: (left: 3pt), inset: (x: 9pt, y: 6pt))[
  == Recommended action
  #bulletin.action
]

== Cases
#set text(size: 7.5pt)
#table(
  columns: bulletin.columns.map(column => if column.share == 0 { auto } else { column.share * 1fr }),
  inset: (x: 3pt, y: if bulletin.rows.len() > 24 { 1.7pt } else { 2.4pt }),
  stroke: (_, row) => (bottom: if row == 0 { 0.8pt } else { 0.25pt + luma(170) }),
  table.header(..bulletin.columns.map(column => strong(if column.share == 0 { column.name } else { fitted(column.name, 2) }))),
  ..bulletin.rows.map(row => row.zip(bulletin.columns).map(((cell, column)) => table.cell(
    breakable: false,
    if column.share == 0 { cell } else { fitted(cell, bulletin.lines_per_case) },
  ))).flatten(),
)
