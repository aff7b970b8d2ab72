"""Tell a setting from a message in a Java properties file, where both may stand side by side.

Each pair is judged alone, so that a part of a file is translated as the whole would be.
"""

import re

# A value that is for a program, whatever its key. Most single codes, such as a URL, are protected anyway.
_VALUE = re.compile(
    r"""(?i:true|false|null)
    | (?:[a-z][a-z0-9+-]{1,20}+\*?:){1,5}(?:[/@*]|(?<=:)[a-z]++[/.:;])\S*+         # jdbc:h2:mem:shop
    | [a-z_][\w$-]*+(?:\.[A-Za-z_][\w$-]*+){2,}+(?:\#\w++)?                        # org.h2.Driver
    | (?:[\w.*~-]*+/){2,}+[\w.*-]*+(?<![A-Z][a-z])(?<=[/*])                        # static/**/
    | [a-z][\w.*/-]*+(?:[,;|][a-z][\w.*/-]*+)++                                    # health,info
    | \d++(?:\.\d++)?(?:ms|[smhd]|[KMGT]i?B?)|P(?:\d++D)?T(?:\d++[HMS])++          # 12h, PT30S
    | (?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL|OFF|ALL)(?:,\ ?\w++)++                  # INFO, stdout
    | (?i:utf-?\d\d?|iso-?8859-\d\d?|us-ascii|windows-125\d)|GBK|GB2312|GB18030
    | (?=.*%[-.\d]*+(?:d\{|level\b|p\b|logger\b)).*%(?:m|msg|message)\b.*          # a log's pattern
    | (?:SELECT\ .{1,500}?\ FROM|INSERT\ INTO|DELETE\ FROM|UPDATE\ \w++\ SET)\ (?=.*[a-z?]).*|SELECT\ 1
    | (?:ctrl|control|meta|alt|shift)(?:\ (?:ctrl|control|meta|alt|shift))*+\ [A-Z][A-Z\d_]*+
    | -(?:X[a-zX]|D[a-z])\S++(?:\ -\S++)*+                                         # -Xmx2g -Dname=value
    """,
    re.ASCII | re.VERBOSE,
)
# One word that no sentence starts with: `none`, `INFO`, `create-drop`, `h2`.
_WORD = re.compile(r"(?![A-Z][a-z]++[.:!?…]*+\Z)[!-~]++", re.ASCII)
_KEY = re.compile(
    r"""^(?:spring|logging|log4j2?|management|hibernate|quarkus|micronaut|jdbc|db|datasource|server|javax?|sun
        |org|mybatis|eureka|kafka|redis|android|kotlin|systemProp)\.
    | (?:^|[._-])(?:mnemonic|accelerator|keystroke|driver|dialect|charset|encoding|locale|level|mode|profile
        |class|icon|font|host|secret|token|database)\Z
    | [a-z](?:Mnemonic|Accelerator|Class|ClassName|Icon)\Z
    """,
    re.VERBOSE,
)


def is_setting(key: str, value: str) -> bool:
    """Tell whether a value is for a program to read, and not for a person."""
    value = value.strip()
    # Most values plainly start a sentence, and are spared the slow patterns.
    if " " in value and value[0].isupper() and value[1].islower() and "%" not in value:
        return False
    if not value.isascii() or _VALUE.fullmatch(value):
        return value.isascii()
    # In `label.level=level`, the key only names its message.
    return bool(_WORD.fullmatch(value) and _KEY.search(key) and not key.lower().endswith(value.lower()))
