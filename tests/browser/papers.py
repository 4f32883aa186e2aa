"""Fictional documents as plain text, which needs no recognition."""


def inspection_report(number="SP2025-0099", food="花生酥", result="0.55"):
    return f"""食品安全监督抽检检验报告
报告编号：{number}
食品名称：{food}
被抽样单位名称：示例食品有限公司
抽样日期：2025-03-06

序号    检验项目    单位      标准指标    实测值    单项判定
1       过氧化值    g/100g    ≤0.25       {result}      不合格
2       酸价        mg/g      ≤5          1.2       合格
""".encode()


# The last character of its credit code should not be an X.
LICENCE = "营业执照\n统一社会信用代码：91110000MA01ABCD2X\n名称：示例食品有限公司\n".encode()
DAMAGED = b"\x89PNG\r\n\x1a\n and then nothing"
MARKUP = "<img src=x onerror=console.error(1)>"
