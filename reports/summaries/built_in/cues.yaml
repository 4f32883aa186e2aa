# What the built-in writer looks for. Patterns are regular expressions, in any letter case.

# A summary should have one passage of each kind from each file. The weights are for forms and
# receipts, and for prose. The passage that best covers the source's vocabulary scores 1.
cues:
  verdict:
    pattern: '(结论|判定|结果)[:： ].{2}|不合格|不符合|\b(conclusion|verdict|result|decision)s? ?: ?\w'
    form: 1.8
    prose: 0.4
  total:
    pattern: '(^(?!.*(sub|qty|quantity|items?\b|point|ex.l|disc|saving|tender|total (gst|tax|vat)))(.{0,12}\btotal|.{0,8}(amount|balance) (due|payable)).{0,40}\b[A-Z]{0,3}[1-9][\d,]*([.,]\d\d\b|$))|(合计|总计|总额|总金额|应付|实付)\D{0,30}\d'
    form: 1.6
    prose: 0.1
  subject:
    pattern: '^(subject|re|title|project|product) ?: ?\w|(名称|主题|事由|标题)[:： ]+\w'
    form: 1.3
    prose: 0.2
  date:
    pattern: '\b\d{1,4}([-/.])\d\d?[-/.]\d{2,4}\b|\d{4} ?年 ?\d\d? ?月|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}[ .-]+(\d\d?,? )?\d{4}\b'
    form: 1.1
    prose: 0
  finding:
    pattern: '\b(in (summary|conclusion)|overall|conclude[sd]?|recommend(s|ed)?|decided|approved|found that)\b|综上|总之|总体|结果表明|建议|决定'
    form: 0.3
    prose: 0.25

# The first line of a form names it or its issuer; the first sentence of prose gives its topic.
opening: {form: 1.4, prose: 0.6}

# Passages that say little on their own, and the share of their score that they keep.
weak:
  - pattern: '\b(tel|fax|phone|e-?mail|thank you|thanks|come again|copyright|all rights reserved|page \d+|not (be )?(refund|return)able|expiry)\b|www\.|https?:|@|©|电话|传真|邮箱|版权|免责声明|第 ?\d+ ?页|谢谢'
    keeps: 0.3
  - pattern: 'this (transmission|message|facsimile|fax|telecopy|e-?mail)\b.{0,80}(error|intended|confidential|privileged)|intended (recipient|addressee)|hereby notified|strictly prohibit'
    keeps: 0.1
  - pattern: '^(…|(he|she|it|they|these|those|however|but|and|also|thus)\b|但|而|此外|另外|同时|其|他|她|它|(?-i:[a-z]))|[?？]$'
    keeps: 0.7

# Words, and Chinese characters, that carry no topic.
common: >-
  the and for are but not you all any can had has have her his its our out was were will with
  that this these those they them their there then than from been being which who whom what when
  where while would could should may might must shall into over under about after before also
  only such some more most other each both very just does did your she him because between per
  的 了 是 在 和 与 及 或 也 都 就 而 被 把 这 那 之 其 我 你 他 她 它 们 着 等
