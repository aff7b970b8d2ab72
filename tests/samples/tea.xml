<?xml version="1.0" encoding="UTF-8"?>
<resources>
    <!-- A button -->
    <string name="verb">Open</string>
    <string name="status">Open</string>
    <string name="warm">Warm the pot with <b>hot water</b> first, %1$s.</string>
    <plurals name="ready">
        <item quantity="one">%d cup is ready.</item>
        <item quantity="other">%d cups are ready.</item>
    </plurals>
</resources>
