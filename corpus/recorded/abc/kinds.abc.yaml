ClassCtxStr: "/opt/demo/arkstdlib.abc*9a2c2229:/opt/demo/kindslib.abc*31482765:/opt/demo/kinds.abc*6e1aae13"
PandaFiles:
  - index: 0
    file_name: "/opt/demo/kinds.abc"
  - index: 1
    file_name: "/opt/demo/kindslib.abc"
  - index: 2
    file_name: "/opt/demo/arkstdlib.abc"
Methods:
  - panda_file_index: 0
    entries:
      - method_index: 510
        class_index: 489
        class_descriptor: "LMain;"
        method_signature: "ask:(Pet)"
        inline_caches:
          - pc: 0x00000000
            bytecode: "call.virt.short id7, v0, v0"
            targets:
              - class_index: 277
                panda_file_index: 0
                class_descriptor: "LDog;"
              - unused: true
              - unused: true
              - unused: true
        branches: []
        throws: []
      - method_index: 530
        class_index: 489
        class_descriptor: "LMain;"
        method_signature: "main:()"
        inline_caches: []
        branches:
          entries:
            - pc: 0x0000001D
              bytecode: "jlt v2, -20"
              takenCount: 99
              notTakenCount: 1
        throws: []
      - method_index: 550
        class_index: 489
        class_descriptor: "LMain;"
        method_signature: "calls:()"
        inline_caches:
          - pc: 0x0000000C
            bytecode: "call.virt.short id5, v9, v0"
            targets:
              - class_index: 367
                panda_file_index: 0
                class_descriptor: "LLeaf;"
              - unused: true
              - unused: true
              - unused: true
          - pc: 0x00000010
            bytecode: "call.virt id6, v9, v10, v11, v0"
            targets:
              - class_index: 367
                panda_file_index: 0
                class_descriptor: "LLeaf;"
              - unused: true
              - unused: true
              - unused: true
          - pc: 0x00000015
            bytecode: "call.virt.range id4, v9"
            targets:
              - class_index: 367
                panda_file_index: 0
                class_descriptor: "LLeaf;"
              - unused: true
              - unused: true
              - unused: true
          - pc: 0x0000001B
            bytecode: "call.virt.acc.short id5, v0, 0"
            targets:
              - class_index: 367
                panda_file_index: 0
                class_descriptor: "LLeaf;"
              - unused: true
              - unused: true
              - unused: true
          - pc: 0x0000001F
            bytecode: "call.virt.acc id6, v9, v10, v0, 2"
            targets:
              - class_index: 367
                panda_file_index: 0
                class_descriptor: "LLeaf;"
              - unused: true
              - unused: true
              - unused: true
        branches: []
        throws: []
      - method_index: 570
        class_index: 489
        class_descriptor: "LMain;"
        method_signature: "jumps:()"
        inline_caches: []
        branches:
          entries:
            - pc: 0x00000007
              bytecode: "jeq.obj v0, 44"
              takenCount: 0
              notTakenCount: 100
            - pc: 0x0000000A
              bytecode: "jne.obj v0, 41"
              takenCount: 100
              notTakenCount: 0
            - pc: 0x0000000D
              bytecode: "jeqz.obj 38"
              takenCount: 0
              notTakenCount: 0
            - pc: 0x0000000F
              bytecode: "jnez.obj 36"
              takenCount: 0
              notTakenCount: 0
            - pc: 0x00000013
              bytecode: "jeqz 32"
              takenCount: 0
              notTakenCount: 0
            - pc: 0x00000015
              bytecode: "jnez 30"
              takenCount: 0
              notTakenCount: 0
            - pc: 0x00000017
              bytecode: "jltz 28"
              takenCount: 0
              notTakenCount: 0
            - pc: 0x00000019
              bytecode: "jgtz 26"
              takenCount: 0
              notTakenCount: 0
            - pc: 0x0000001B
              bytecode: "jlez 24"
              takenCount: 0
              notTakenCount: 0
            - pc: 0x0000001D
              bytecode: "jgez 22"
              takenCount: 0
              notTakenCount: 0
            - pc: 0x0000001F
              bytecode: "jeq v1, 20"
              takenCount: 0
              notTakenCount: 0
            - pc: 0x00000022
              bytecode: "jne v1, 17"
              takenCount: 0
              notTakenCount: 0
            - pc: 0x00000025
              bytecode: "jlt v1, 14"
              takenCount: 0
              notTakenCount: 0
            - pc: 0x00000028
              bytecode: "jgt v1, 11"
              takenCount: 0
              notTakenCount: 0
            - pc: 0x0000002B
              bytecode: "jle v1, 8"
              takenCount: 0
              notTakenCount: 0
            - pc: 0x0000002E
              bytecode: "jge v1, 5"
              takenCount: 0
              notTakenCount: 0
            - pc: 0x00000031
              bytecode: "jmp 2"
              takenCount: 0
              notTakenCount: 0
            - pc: 0x00000034
              bytecode: "jeq.obj v0, 191"
              takenCount: 0
              notTakenCount: 100
            - pc: 0x00000038
              bytecode: "jne.obj v0, 187"
              takenCount: 100
              notTakenCount: 0
            - pc: 0x0000003C
              bytecode: "jeqz.obj 183"
              takenCount: 0
              notTakenCount: 0
            - pc: 0x0000003F
              bytecode: "jnez.obj 180"
              takenCount: 0
              notTakenCount: 0
            - pc: 0x00000044
              bytecode: "jeqz 175"
              takenCount: 0
              notTakenCount: 0
            - pc: 0x00000047
              bytecode: "jnez 172"
              takenCount: 0
              notTakenCount: 0
            - pc: 0x0000004A
              bytecode: "jltz 169"
              takenCount: 0
              notTakenCount: 0
            - pc: 0x0000004D
              bytecode: "jgtz 166"
              takenCount: 0
              notTakenCount: 0
            - pc: 0x00000050
              bytecode: "jlez 163"
              takenCount: 0
              notTakenCount: 0
            - pc: 0x00000053
              bytecode: "jgez 160"
              takenCount: 0
              notTakenCount: 0
            - pc: 0x00000056
              bytecode: "jeq v1, 157"
              takenCount: 0
              notTakenCount: 0
            - pc: 0x0000005A
              bytecode: "jne v1, 153"
              takenCount: 0
              notTakenCount: 0
            - pc: 0x0000005E
              bytecode: "jlt v1, 149"
              takenCount: 0
              notTakenCount: 0
            - pc: 0x00000062
              bytecode: "jgt v1, 145"
              takenCount: 0
              notTakenCount: 0
            - pc: 0x00000066
              bytecode: "jle v1, 141"
              takenCount: 0
              notTakenCount: 0
            - pc: 0x0000006A
              bytecode: "jge v1, 137"
              takenCount: 0
              notTakenCount: 0
            - pc: 0x0000006E
              bytecode: "jmp 133"
              takenCount: 0
              notTakenCount: 0
        throws: []
      - method_index: 590
        class_index: 489
        class_descriptor: "LMain;"
        method_signature: "risky:(i32)"
        inline_caches: []
        branches:
          entries:
            - pc: 0x00000008
              bytecode: "jnez 4"
              takenCount: 90
              notTakenCount: 10
            - pc: 0x0000000E
              bytecode: "jgez 4"
              takenCount: 90
              notTakenCount: 0
        throws:
          entries:
            - pc: 0x0000000A
              bytecode: "throw v0"
              takenCount: 10
            - pc: 0x00000010
              bytecode: "throw v0"
              takenCount: 0
