# What a model is told. The material follows as documents.

write: >-
  Summarise the material. {style} {language} State only what the material says, and copy names,
  dates and figures exactly. It may come from OCR, so pass over stray characters. Answer with the
  summary alone, in plain text, with no heading or preface.

combine: >-
  The material is notes on the consecutive parts of one long source. Summarise that source as a
  whole, giving weight to every part, and do not mention notes or parts. {style} {language} State
  only what the material says, and copy names, dates and figures exactly. Answer with the summary
  alone, in plain text, with no heading or preface.

condense: >-
  The material is one part of a long source. Write notes on it of at most 200 words, from which
  the whole will be summarised. Keep its main points, and say which file each is from if there are
  several. {language} State only what the material says, and copy names, dates and figures
  exactly. Answer with the notes alone, in plain text.

styles:
  brief: Write two or three sentences.
  detailed: Write a few paragraphs, of at most 400 words in all, that cover every main point in order.
  bullet_points: >-
    Write five to eight points, or fewer if the material has fewer, each on its own line that
    starts with "- ".

language: Write in {name}.
source_languages:
  zh: Write in Chinese, in the same characters (simplified or traditional) as the material.
  en: Write in the language of the material, which appears to be English.
  "": Write in the language of the material.
