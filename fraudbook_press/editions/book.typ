// The print edition's layout. The text follows it: a part is level 1, and a chapter level 2.
// The page is 8 by 10 inches, so it prints on A4 or Letter, and a line of code fits across it.
#let indigo = rgb("#332288")
#let grey = luma(95)
#let sans = "DejaVu Sans"

#set document(title: "Fraudbook: machine learning for card fraud", author: "The Fraudbook authors")
#set text(font: ("Libertinus Serif", "DejaVu Serif", sans), size: 11pt, lang: "en", region: "GB")
#set par(justify: true, leading: 0.6em, spacing: 1.05em)
#set page(width: 203mm, height: 254mm, margin: (inside: 27mm, outside: 21mm, top: 25mm, bottom: 21mm))
#set list(indent: 0.6em, spacing: 0.75em)
#set enum(indent: 0.6em, spacing: 0.75em)
#show link: set text(fill: indigo)
#show quote.where(block: true): set pad(x: 1.5em)

// Code, and what it prints.
#show raw: set text(font: "DejaVu Sans Mono")
#show raw.where(block: false): set text(size: 0.98em)
#show raw.where(block: true): it => {
  set text(size: 7pt)
  set par(justify: false, leading: 0.62em)
  block(width: 100%, fill: luma(246), inset: (x: 6pt, y: 7pt), breakable: it.lines.len() > 12, it)
}
#let printed(body) = {
  show raw.where(block: true): it => {
    set text(size: 7pt)
    set par(justify: false, leading: 0.62em)
    let lines = it.text.split("\n").map(line => raw(line))
    show raw: set text(size: 7pt)
    block(width: 100%, stroke: (left: 1pt + luma(190)), inset: (x: 6pt, y: 3pt), breakable: lines.len() > 12, lines.join(linebreak()))
  }
  body
}
#let signature(body) = block(above: 1.2em, sticky: true, {
  set par(justify: false, hanging-indent: 1.5em)
  text(fill: indigo, weight: "bold", body)
})

// Tables, figures and formulas.
#set table(stroke: (_, y) => (top: if y == 0 { 0.7pt }, bottom: 0.3pt + luma(205)), inset: (x: 4.5pt, y: 3.6pt))
#set table.hline(stroke: 0.5pt)
#show table: set text(size: 9pt, number-width: "tabular", hyphenate: false)
#show table: set par(justify: false, leading: 0.5em)
#show table.cell.where(y: 0): set text(weight: "bold")
#set table.cell(breakable: false)
#show table: it => {
  // A long call may break after a bracket, where it would run into the next column.
  show regex("\\w{8}\\("): call => [#call.text.slice(0, -1)#box[(]#h(0pt)]
  it
}
#show figure: set block(breakable: true)
#show figure.where(kind: table): it => layout(room => {
  let long = measure(it.body, width: room.width).height > 75mm
  block(width: 100%, inset: (y: 3pt), breakable: long, it.body)
})
#let picture(body) = block(width: 100%, breakable: false, align(center, body))
#let formulas(body) = {
  let parts = body.children.filter(part => part.func() == math.equation).map(part => part.body)
  let together = math.equation(block: true, parts.join(h(2em)))
  layout(room => if measure(together).width <= room.width { block(width: 100%, together) } else { body })
}

#let callout(colour, name, body) = block(
  width: 100%, breakable: false, fill: colour.lighten(93%), stroke: (left: 2.5pt + colour), inset: 9pt,
  [#block(below: 0.7em, text(font: sans, size: 7pt, weight: "bold", tracking: 0.06em, fill: colour.darken(15%), upper(name))) #body],
)
#let finding(body) = callout(rgb("#0072B2"), "Finding", body)
#let pitfall(body) = callout(rgb("#D55E00"), "Pitfall", body)

// Paper cannot be clicked, so these links say where they lead.
#let with-page(body) = {
  show link: it => if type(it.dest) == label {
    [#it#text(fill: indigo)[, p.~#context counter(page).at(it.dest).first()]]
  } else { it }
  body
}
// It has no height, so that it never starts a page by itself.
#let pointer(body) = {
  block(width: 100%, above: 0pt, below: 0pt, place(right, dy: 0.6em, text(size: 9pt, style: "italic", body)))
  v(2.3em, weak: true)
}
#let answer-title(body) = block(above: 1.5em, sticky: true, {
  show strong: it => [#it#h(1fr)]
  show link: set text(size: 9pt, style: "italic")
  body
})

// Headings.
#let words(body) = if body.has("text") { body.text } else if body.has("children") { body.children.map(words).join() } else if body.has("child") { words(body.child) } else { " " }
#show heading: set par(justify: false)
#show heading: set text(fill: indigo, hyphenate: false)
#show heading.where(level: 1): it => {
  let (..number, name) = words(it.body).split(": ")
  pagebreak(weak: true)
  v(55mm)
  block(text(font: sans, size: 12pt, weight: "regular", fill: grey, tracking: 0.1em, upper(number.join(default: ""))))
  block(above: 6mm, text(size: 34pt, weight: "regular", name))
  line(length: 100%, stroke: 0.7pt + indigo)
  context {
    let next = query(heading.where(level: 1).after(here(), inclusive: false)).filter(h => h.body != it.body)
    let inside = heading.where(level: 2).after(here())
    if next != () { inside = inside.before(next.first().location()) }
    for chapter in query(inside) {
      block(above: 3.5mm, text(size: 12pt, weight: "regular", link(chapter.location(), chapter.body)))
    }
  }
}
#show heading.where(level: 2): it => {
  let numbered = words(it.body).match(regex("^(\d+)\. (.*)"))
  pagebreak(weak: true)
  v(14mm)
  if numbered != none {
    block(text(font: sans, size: 10pt, weight: "regular", fill: grey, tracking: 0.1em)[CHAPTER #numbered.captures.first()])
  }
  block(above: 5mm, below: 11mm, text(size: 26pt, weight: "regular", if numbered == none { it.body } else { numbered.captures.last() }))
}
#show heading.where(level: 3): set text(size: 14pt)
#show heading.where(level: 3): set block(above: 1.5em, below: 0.8em)
#show heading.where(level: 4): set text(size: 11.5pt)
#show heading.where(level: 4): set block(above: 1.4em, below: 0.8em)

// The cover, the title page and its back.
#page(margin: 0pt, image("/_static/front_cover.png", width: 100%, height: 100%, alt: "The cover: weeks of alert lists, with fraud crowding the start of each."))
#page[]
#page({
  set align(center)
  v(50mm)
  text(size: 44pt, fill: indigo)[Fraudbook]
  v(1mm)
  text(size: 18pt)[Machine learning for card fraud]
  v(14mm)
  text(size: 13pt)[The Fraudbook authors]
  v(1fr)
  text(size: 11pt, fill: grey)[Second edition]
})
#page({
  set text(size: 9.5pt)
  v(1fr)
  [The text and code are under the MIT licence. The preface and the references credit the data and the works that the book draws on.

  Every table, figure and number in a chapter is the output of its notebook. Most of the code that only draws a figure, or writes or checks a sentence, is left out here, and the notebooks have it. The solutions and the self-tests' answers are at the back.

  The cover shows the alert lists of chapter 1's detector, one row a day. A stroke is a fraud, and a dot is a genuine payment.]
})

// Running heads: the part on a left-hand page, and the chapter on a right-hand one.
#let opens-here() = query(heading.where(level: 1).or(heading.where(level: 2))).any(h => h.location().page() == here().page())
#set page(
  header: context if not opens-here() {
    let left-hand = calc.even(here().page())
    let above = query(heading.where(level: if left-hand { 1 } else { 2 }).before(here()))
    let name = emph(if above == () [Contents] else { above.last().body })
    set text(size: 9.5pt, fill: grey)
    if left-hand [#counter(page).display() #h(1.5em) #name] else [#h(1fr) #name #h(1.5em) #counter(page).display()]
  },
  footer: context if opens-here() { align(center, text(size: 9.5pt, fill: grey, counter(page).display())) },
  numbering: "1",
)

#heading(level: 2, outlined: false, bookmarked: true)[Contents]
#{
  show link: set text(fill: black)
  show outline.entry.where(level: 1): set text(size: 12pt, weight: "bold", fill: indigo)
  show outline.entry.where(level: 1): set block(above: 1.7em, sticky: true)
  show outline.entry.where(level: 2): set text(weight: "bold")
  show outline.entry.where(level: 2): set block(above: 1em)
  show outline.entry.where(level: 3): set text(size: 10pt)
  // Every chapter has these, and every self-test.
  let routine = ("Key points", "Further reading", "In a sentence or two", "Calculate", "Mend the code")
  show outline.entry.where(level: 3): it => if words(it.element.body) not in routine { it }
  show outline.entry.where(level: 1): set outline.entry(fill: none)
  let sections = heading.where(level: 3).before(<part-answers>)
  outline(title: none, target: heading.where(level: 1).or(heading.where(level: 2, outlined: true), sections), indent: level => calc.max(level - 1, 0) * 1.2em)
}
