# Written once by 'uvplugin enroll'. You may edit it: see docs/own-voice.md.
lists:
  area:
    values:
    - recordings: area-Ngozi-dc39fe/
      out: Ngozi
