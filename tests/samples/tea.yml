# The tea shop's messages.
en:
  shop:
    # The heading of the first page.
    title: Green tea
    welcome_html: "Welcome, <strong>%{name}</strong>. Try our <a href=\"/tea\">new tea</a>."
    hint: 'The water is hot: wait a minute.'
    cups:
      one: "%{count} cup of tea"
      other: "%{count} cups of tea"
    steps:
      - Boil the water.
      - Add the leaves.
    sizes: [Small cup, Large cup]
    story: |
      Tea comes from China.
      People drink it every day.
    advice: >-
      Keep the leaves in a dry
      and dark place.
  buttons: &buttons
    buy: Buy the tea  # A button.
    precision: 2
  basket:
    <<: *buttons
    empty: Your basket is empty.
  date:
    formats:
      long: "%B %d, %Y"
