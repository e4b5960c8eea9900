//go:build !purego

package lanes

func avx2() *routines {
	return &routines{
		haarStage: haarStageAVX2, lbpStage: lbpStageAVX2, contrast: contrastAVX2,
		addRow: addRowAVX2, addSquareRow: addSquareRowAVX2, addTiltedRow: addTiltedRowAVX2, unzip: unzipAVX2,
		blendRow: blendRowAVX2, codes: codesAVX2,
		gradients: gradientsAVX2, addPairs: addPairsAVX2, amplify: amplifyAVX2, smooth: smoothAVX2,
		softCascade: softCascadeAVX2,
	}
}
