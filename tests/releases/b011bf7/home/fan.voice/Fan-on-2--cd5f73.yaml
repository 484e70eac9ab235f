# Written once by 'uvplugin enroll'. You may edit it: see docs/own-voice.md.
intents:
  Fan:
    data:
    - recordings: Fan-on-2--cd5f73/
      slots:
        state: 'on'
        speed: 2
      text: 开风扇
