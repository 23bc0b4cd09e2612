<?xml version="1.0" encoding="UTF-8"?>
<dtor version="1">
  <scheme>Shop = (Store: atom, Info: [(Title: atom, Authors: {atom}); (Item: atom, "Last bid": atom, Sold: atom)])</scheme>
  <object>
    <atom name="Store">Books &amp; 書</atom>
    <table name="Info">
      <object>
        <atom name="Title">Blackbird</atom>
        <list name="Authors"><atom>McCartney</atom><atom as="json">"bell\u0007"</atom></list>
      </object>
      <object>
        <atom name="Item">Lantern</atom>
        <atom name="Last bid" as="json">26.5</atom>
        <atom name="Sold" as="json">false</atom>
        <atom name="_currency" as="json">{"Last bid":"USD"}</atom>
      </object>
    </table>
  </object>
</dtor>
