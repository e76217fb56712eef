//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// These kernels keep to Z16 and up, which need no VZEROUPPER. Masks keep them
// inside a slice; an array of 256 bytes takes whole vectors, past the last value.

// Lane i holds i.
DATA lanes<>+0(SB)/8, $0x0000000100000000
DATA lanes<>+8(SB)/8, $0x0000000300000002
DATA lanes<>+16(SB)/8, $0x0000000500000004
DATA lanes<>+24(SB)/8, $0x0000000700000006
DATA lanes<>+32(SB)/8, $0x0000000900000008
DATA lanes<>+40(SB)/8, $0x0000000b0000000a
DATA lanes<>+48(SB)/8, $0x0000000d0000000c
DATA lanes<>+56(SB)/8, $0x0000000f0000000e
GLOBL lanes<>(SB), RODATA|NOPTR, $64

DATA ones<>(SB)/8, $-1
GLOBL ones<>(SB), RODATA|NOPTR, $8

// func unpackAVX512(roaring32 *byte, containers, count int, high uint64, values *[256]byte) int
//
// Needs 1 to 16 containers, and room after their header for count values, 32 at most.
//	K1   a bit for each container   K2   a bit for each lane that breaks a rule
//	Z16  keys, in the high half     Z17  where each container starts, in bytes after the header
//	Z21  a bit for each value that starts a container
TEXT ·unpackAVX512(SB), NOSPLIT, $0-48
	MOVQ  roaring32+0(FP), SI
	MOVQ  containers+8(FP), CX
	MOVQ  count+16(FP), DX
	MOVQ  values+32(FP), DI
	MOVL  $-1, R8
	BZHIL CX, R8, AX
	KMOVW AX, K1
	LEAL  8(CX*8), BX
	CMPL  BX, 8(SI)(CX*4)
	JNE   refuse

	// Each container must end where the next starts, and the last at the end.
	VMOVDQU32.Z  8(SI), K1, Z16
	VMOVDQU32.Z  8(SI)(CX*4), K1, Z18
	VPBROADCASTD BX, Z19
	LEAL         (DX)(DX*1), AX
	VPBROADCASTD AX, Z20
	VMOVDQA32    Z20, Z17
	VPSUBD       Z19, Z18, K1, Z17
	VALIGND      $1, Z17, Z20, Z20
	VPBROADCASTD ones<>(SB), Z31
	VPSRLD       $16, Z16, Z18
	VPSUBD       Z31, Z18, Z18
	VPADDD       Z18, Z18, Z18
	VPADDD       Z17, Z18, Z18
	VPCMPUD      $4, Z20, Z18, K1, K2 // not equal

	// Keys must ascend. A low half of all ones puts the last below what follows it.
	VPSLLD    $16, Z16, Z16
	VMOVDQA32 Z31, Z18
	VMOVDQA32 Z16, K1, Z18
	VALIGND   $1, Z18, Z31, Z18
	VPCMPUD   $2, Z16, Z18, K1, K3 // next <= this
	KORW      K3, K2, K2

	VPSRLD    $31, Z31, Z30     // 1
	VPSRLD    $1, Z17, Z17
	VPSLLVD.Z Z17, Z30, K1, Z21
	VALIGND   $8, Z21, Z21, Z18
	VPORD     Z18, Z21, Z21
	VALIGND   $4, Z21, Z21, Z18
	VPORD     Z18, Z21, Z21
	VPSHUFD   $0x4e, Z21, Z18
	VPORD     Z18, Z21, Z21
	VPSHUFD   $0xb1, Z21, Z18
	VPORD     Z18, Z21, Z21

	// Sixteen values at a time. The starts in bits 1 to i number value i's container.
	//	AX  a bit for each value left    BX  the same, but for the very first
	//	Z22 in lane i, the bits above i  Z23 the sixteen values before
	ADDQ         BX, SI
	BZHIL        DX, R8, AX
	LEAL         -1(AX), BX
	VPANDND      Z21, Z30, Z21
	VPADDD       Z31, Z31, Z22
	VPSLLVD      lanes<>(SB), Z22, Z22
	VPBROADCASTQ high+24(FP), Z24

values:
	KMOVW         AX, K1
	KMOVW         BX, K3
	VPANDND       Z21, Z22, Z18
	VPOPCNTD      Z18, Z18
	VPERMD        Z16, Z18, Z18
	VPMOVZXWD.Z   (SI), K1, Z19
	VPORD         Z19, Z18, Z18
	VALIGND       $15, Z23, Z18, Z19
	VPCMPUD       $2, Z19, Z18, K3, K3 // this <= previous
	KORW          K3, K2, K2
	VPMOVZXDQ     Y18, Z19
	VPORQ         Z24, Z19, Z19
	VMOVDQU64     Z19, (DI)
	CMPL          AX, $0xff
	JLS           done
	VEXTRACTI64X4 $1, Z18, Y19
	VPMOVZXDQ     Y19, Z19
	VPORQ         Z24, Z19, Z19
	VMOVDQU64     Z19, 64(DI)
	VMOVDQA32     Z18, Z23
	VPSLLD        $16, Z22, Z22
	ADDQ          $32, SI
	ADDQ          $128, DI
	SHRL          $16, BX
	SHRL          $16, AX
	JNZ           values

done:
	KORTESTW K2, K2
	JNZ      refuse
	MOVQ     DX, ret+40(FP)
	RET

refuse:
	MOVQ $0, ret+40(FP)
	RET

// func pack(dst, values []byte) int
//
// The vectors take 1 to 16 values, if dst has room for a container for each.
//	K1   a bit for each value      K2   a bit for each that starts a container
//	Z16  the values' low halves    Z17  the keys    Z18  each container's first value
TEXT ·pack(SB), NOSPLIT, $0-56
	MOVQ values_len+32(FP), DX
	SHRQ $3, DX
	LEAQ -1(DX), AX
	CMPQ AX, $16
	JCC  twin
	LEAQ 4(DX)(DX*4), AX
	ADDQ AX, AX
	CMPQ AX, dst_len+8(FP)
	JHI  twin
	CMPB ·hasAVX512(SB), $0
	JEQ  twin

	// A masked store that reaches into a page not yet touched takes 400 ns, each
	// time. For n values, these reach at most 72+6n bytes.
	MOVQ dst_base+0(FP), DI
	MOVL DI, AX
	ANDL $4095, AX
	LEAL (DX)(DX*2), BX
	LEAL 72(AX)(BX*2), AX
	CMPL AX, $4096
	JHI  twin

	MOVQ         values_base+24(FP), SI
	MOVL         $-1, R8
	BZHIL        DX, R8, AX
	KMOVW        AX, K1
	KSHIFTRW     $8, K1, K2
	VMOVDQU32    lanes<>(SB), Z30
	VPADDD       Z30, Z30, Z18
	VMOVDQU64.Z  (SI), K1, Z16
	VMOVDQU64.Z  64(SI), K2, Z17
	VPERMT2D     Z17, Z18, Z16
	VPBROADCASTD ones<>(SB), Z31
	VPSRLD       $16, Z16, Z17
	VALIGND      $15, Z31, Z17, Z18
	VPCMPUD      $4, Z18, Z17, K1, K2   // not equal
	KMOVW        K2, CX
	POPCNTL      CX, CX
	VPBROADCASTD DX, Z19
	VMOVDQA32    Z19, Z18
	VPCOMPRESSD  Z30, K2, Z18
	VPCOMPRESSD  Z17, K2, Z17

	VALIGND      $1, Z18, Z19, Z19
	VPSUBD       Z18, Z19, Z19
	VPADDD       Z31, Z19, Z19
	VPSLLD       $16, Z19, Z19
	VPORD        Z19, Z17, Z17
	LEAL         8(CX*8), BX
	VPBROADCASTD BX, Z19
	VPADDD       Z18, Z18, Z18
	VPADDD       Z19, Z18, Z18

	BZHIL     CX, R8, AX
	KMOVW     AX, K2
	MOVL      $const_CookieNoRuns, (DI)
	MOVL      CX, 4(DI)
	VMOVDQU32 Z17, K2, 8(DI)
	VMOVDQU32 Z18, K2, 8(DI)(CX*4)
	VPMOVDW   Z16, Y16
	VMOVDQU16 Y16, K1, (DI)(BX*1)
	LEAQ      (BX)(DX*2), AX
	MOVQ      AX, ret+48(FP)
	RET

twin:
	JMP ·packGo(SB)

// Inserts Z16 into the ascending lanes of this, which follow those of before.
#define INSERT(before, this) \
	VALIGNQ $7, before, this, Z17 \
	VPMAXUQ Z16, Z17, Z17         \
	VPMINUQ Z17, this, this

// Stores this, and sets a bit of K1 for each lane that equals the one before.
#define STORE(before, this, offset) \
	VMOVDQU64 this, offset(DI)      \
	VALIGNQ   $7, before, this, Z17 \
	VPCMPEQQ  Z17, this, K1

// func sort(sorted *[256]byte, values []byte) bool
//
// An insertion sort of 1 to 32 values, in which all lanes move at once.
//	Z20 to Z23  the values so far, then all ones     Z19  zeros
//	AX          a bit for each value but the first
TEXT ·sort(SB), NOSPLIT, $0-33
	MOVQ values_len+16(FP), CX
	SHRQ $3, CX
	LEAQ -1(CX), AX
	CMPQ AX, $const_MaxFew
	JCC  twin
	CMPB ·hasAVX512(SB), $0
	JEQ  twin

	MOVQ         sorted+0(FP), DI
	MOVQ         values_base+8(FP), SI
	MOVL         $-2, AX
	BZHIL        CX, AX, AX
	VPXORQ       Z19, Z19, Z19
	VPBROADCASTQ ones<>(SB), Z20
	CMPQ         CX, $8
	JHI          many

few:
	VPBROADCASTQ -8(SI)(CX*8), Z16
	INSERT(Z19, Z20)
	DECQ         CX
	JNZ          few
	STORE(Z19, Z20, 0)
	KMOVW        K1, DX
	TESTL        AX, DX
	SETEQ        ret+32(FP)
	RET

many:
	VMOVDQA64 Z20, Z21
	VMOVDQA64 Z20, Z22
	VMOVDQA64 Z20, Z23

next:
	VPBROADCASTQ -8(SI)(CX*8), Z16
	INSERT(Z22, Z23)
	INSERT(Z21, Z22)
	INSERT(Z20, Z21)
	INSERT(Z19, Z20)
	DECQ         CX
	JNZ          next
	STORE(Z19, Z20, 0)
	KMOVW        K1, K2
	STORE(Z20, Z21, 64)
	KUNPCKBW     K2, K1, K2
	STORE(Z21, Z22, 128)
	KMOVW        K1, K3
	STORE(Z22, Z23, 192)
	KUNPCKBW     K3, K1, K3
	KUNPCKWD     K2, K3, K2
	KMOVD        K2, DX
	TESTL        AX, DX
	SETEQ        ret+32(FP)
	RET

twin:
	JMP ·sortGo(SB)
