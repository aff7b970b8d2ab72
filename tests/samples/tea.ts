<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" sourcelanguage="en">
<context>
    <name>Shop</name>
    <message>
        <location filename="../shop.cpp" line="12"/>
        <source>Green tea</source>
        <extracomment>The heading of the first page.</extracomment>
        <translation type="unfinished"></translation>
    </message>
    <message>
        <location filename="../shop.cpp" line="20"/>
        <source>Welcome, &lt;b&gt;%1&lt;/b&gt;. The tea costs %L2 today.</source>
        <translation type="unfinished"></translation>
    </message>
    <message numerus="yes">
        <location filename="../shop.cpp" line="31"/>
        <source>%n cup(s) of tea</source>
        <translation type="unfinished">
            <numerusform></numerusform>
        </translation>
    </message>
</context>
<context>
    <name>Basket</name>
    <message>
        <location filename="../basket.ui" line="8"/>
        <source>&amp;Buy the tea</source>
        <comment>button</comment>
        <translation type="unfinished"></translation>
    </message>
    <message id="basket-empty">
        <source>Your basket is empty.</source>
        <translation type="unfinished"></translation>
    </message>
</context>
</TS>
